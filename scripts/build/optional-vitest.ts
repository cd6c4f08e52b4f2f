// What the published `stateward/testing` gets in place of Vitest: its user's own copy, since another would register
// suites with no runner. The servers and the harness need none, so they stay usable without it.
const vitest = await import('vitest').catch((error: unknown) => {
  if (error instanceof Error && 'code' in error && error.code === 'ERR_MODULE_NOT_FOUND') return undefined;
  throw error;
});

function refuse(): never {
  throw new Error('This part of stateward/testing declares Vitest tests. Install it: npm install --save-dev vitest');
}

const missing = Object.assign(refuse, { concurrent: refuse });

export const afterAll = vitest?.afterAll ?? missing;
export const beforeAll = vitest?.beforeAll ?? missing;
export const describe = vitest?.describe ?? missing;
export const test = vitest?.test ?? missing;
