import { expect, test } from 'vitest';
import { failureOf, isFromPulsar, isNotFound } from '../../../../src/providers/pulsar/connection/replies.ts';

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

test.for([
  ['Tenant does not exist', '/tenants/t'],
  ["Tenant doesn't exist", '/tenants/t'],
  ['Cluster does not exist', '/clusters/c'],
  ['Namespace not found', '/persistent/t/n/a/partitions'],
  ['Partitioned Topic persistent://t/n/a not found', '/persistent/t/n/a/partitions'],
])('Pulsar’s own "%s" means "absent"', ([reason, path]) => {
  expect(isNotFound(reply(404, { reason }), path)).toBe(true);
});

test.for([
  { kind: 'Status', status: 'Failure', message: 'services "pulsar" not found', reason: 'NotFound', code: 404 },
  { reason: 'Tenant does not exist', requestId: '1' },
  { reason: 'NotFound' },
  { reason: 'route not found' },
  { reason: 'Cluster not found' },
  { reason: '' },
  { message: 'Not Found' },
  'default backend - 404',
  '',
])('a gateway’s 404 with %j does not', (body) => {
  expect(isNotFound(reply(404, body), '/tenants/t')).toBe(false);
  expect(failureOf('act', reply(404, body), 'c').remedy).toBe('retry');
});

test.for([
  [403, { kind: 'Status', message: 'services "pulsar" is forbidden', reason: 'Forbidden' }],
  [401, { reason: 'Unauthorized' }],
  [400, { reason: 'BAD_REQUEST' }],
  [405, '<html>405 Not Allowed</html>'],
])('a gateway’s %i is not the broker’s refusal, and is tried again', ([status, body]) => {
  expect(isFromPulsar(reply(status, body))).toBe(false);
  expect(failureOf('act', reply(status, body), 'c').remedy).toBe('retry');
});

test('a long reason is cut before an echoed token, never inside it', () => {
  const { message } = failureOf('act', reply(500, `${'word '.repeat(70)}Bearer ${'T'.repeat(200)} more`), 'c');
  expect(message).toMatch(/word Bearer \[…\]\.$/);
});
