import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, expect, test } from 'vitest';
import { packageFile } from '../../../src/package-files.ts';
import { chartParts, findCoverage, openScenarios, reachListed } from './chart-coverage.ts';

/** For each state and transition, the file names a scenario that reaches it, or has `null` if none does. */
const FILE = packageFile('test/cluster/testing/chart-coverage.json');
const ADVICE = 'If that is meant, run `npm run generate:coverage`, and check what the difference loses.';
const TIMEOUT_MS = 30 * 60_000;

const { scenarios, close } = await openScenarios();
afterAll(close);

async function regenerate() {
  const found = await findCoverage(scenarios);
  const listed = (parts) => Object.fromEntries(parts.map((part) => [part, found.get(part) ?? null]));
  const report = { states: listed(chartParts.states), transitions: listed(chartParts.transitions) };
  await writeFile(FILE, `${JSON.stringify(report, undefined, 2)}\n`);
}

/** The parts of the chart that no listed scenario reaches, and that are not listed as unreached. */
async function unexpectedlyUnreached(parts, stored) {
  const listed = new Map<string, string>(parts.flatMap((part) => (stored[part] ? [[part, stored[part]]] : [])));
  const reached = await reachListed(scenarios, listed);
  return parts.filter((part) => !reached.has(part) && stored[part] !== null);
}

test('runs on a real API server still reach the listed parts of the lifecycle', { timeout: TIMEOUT_MS }, async () => {
  if (process.env.STATEWARD_TEST_WRITE_COVERAGE) await regenerate();
  const { states, transitions } = JSON.parse(await readFile(FILE, 'utf8'));
  const stored = { ...states, ...transitions };
  const missing = await unexpectedlyUnreached([...chartParts.states, ...chartParts.transitions], stored);
  expect(missing, `No listed scenario reaches these. ${ADVICE}`).toEqual([]);
  const share = (parts) => `${parts.filter((part) => stored[part] !== null).length} of ${parts.length}`;
  console.log(
    `Runs on a real API server reach ${share(chartParts.states)} states and ${share(chartParts.transitions)} transitions.`,
  );
});

test('a part that is no longer reached is reported, and so is a new one that nothing reaches', async () => {
  const { name } = scenarios.find((scenario) => scenario.name.startsWith('Widget gateway: create'));
  const stored = { 'lifecycle.Idle': name, 'lifecycle.Suspended': name, 'lifecycle.Deleting.Retiring': null };
  const parts = [...Object.keys(stored), 'lifecycle.Creating.Calling', 'lifecycle.Observing.Lapsing'];
  expect(await unexpectedlyUnreached(parts, stored)).toEqual(['lifecycle.Suspended', 'lifecycle.Observing.Lapsing']);
});
