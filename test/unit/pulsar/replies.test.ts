import { expect, test } from 'vitest';
import { failureOf, isNotFound } from '../../../src/providers/pulsar/connection/replies.ts';

function reply(status: number, body: object | string) {
  const [json, text] = typeof body === 'string' ? [undefined, body] : [body, JSON.stringify(body)];
  return { status, ok: false, headers: new Headers(), json, text, retryAfterMs: undefined };
}

test.for([
  [
    'a value that is refused',
    400,
    { reason: 'Invalid retention policy.' },
    'stall',
    'reason: Invalid retention policy.',
  ],
  ['a parent that is missing', 404, { reason: 'Tenant does not exist' }, 'wait', 'reason: Tenant does not exist.'],
  ['a wrong path', 404, { message: 'Not Found' }, 'retry', 'reason: Not Found. Check the URL of PulsarConnection c.'],
  ['a bad token', 401, { message: 'Authentication required' }, 'retry', 'Check the credentials of PulsarConnection c.'],
  ['a lack of rights', 403, { reason: 'Unauthorized to write' }, 'retry', 'Check the role of PulsarConnection c.'],
  [
    'a cluster that the tenant may yet allow',
    403,
    { reason: 'Cluster [w] is not allowed' },
    'retry',
    'is not allowed.',
  ],
  ['a deletion that met a busy system topic', 422, { reason: 'HTTP 422 {}' }, 'retry', 'reason: HTTP 422 {}.'],
  ['a crash', 500, { reason: '\n Message: Oops\n\nStacktrace:\n\njava.lang.Error' }, 'retry', 'reason: Message: Oops.'],
  ['an empty answer', 503, '', 'retry', 'reason: none given.'],
] as const)('%s', ([, status, body, remedy, ending]) => {
  const failure = failureOf('act', reply(status, body), 'c');
  expect(failure.remedy).toBe(remedy);
  expect(failure.message).toContain(`Could not act: code: ${status} `);
  expect(failure.message.slice(-ending.length)).toBe(ending);
});

test('only Pulsar’s own 404 means "absent"', () => {
  const bodies = [{ reason: '' }, { message: 'Not Found' }, 'default backend - 404', ''];
  expect(bodies.map((body) => isNotFound(reply(404, body)))).toEqual([true, false, false, false]);
});

test('a long reason is cut before an echoed token, never inside it', () => {
  const { message } = failureOf('act', reply(500, `${'word '.repeat(70)}Bearer ${'T'.repeat(200)} more`), 'c');
  expect(message).toMatch(/word Bearer \[…\]\.$/);
});
