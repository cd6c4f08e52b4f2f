import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { sensitive } from '../../../src/index.ts';
import { asSet, FieldTable, joined, mapped } from '../../../src/kit/index.ts';

const schema = z.object({
  state: z.enum(['active', 'disabled']).default('active'),
  site: z.string(),
  servers: z.array(z.string()).default([]),
  address: z.string().optional(),
  check: z.object({ timeout: z.int().optional() }).optional(),
  url: z.string().optional(),
  password: sensitive(z.string()).optional(),
});

const table = new FieldTable(schema, {
  state: { wire: 'status', ...mapped({ active: 'enable', disabled: 'disable' }) },
  site: { wire: 'site.name', read: 'site_name', createOnly: true },
  servers: { ...joined(','), normalize: asSet },
  address: { initial: 'auto' },
  'check.timeout': { wire: 'timeOut', reset: 2000 },
  url: { readBack: 'never' },
  password: { readBack: 'never' },
});

const spec = { state: 'active', site: 'west', servers: ['b', 'a'] };
const found = { state: 'active', site: 'west', servers: ['a', 'b'], address: '10.0.0.1', check: { timeout: 5 } };
const digestKey = 'key';
const sent = (values) => table.notes(values, { digestKey });

test.for<any>([
  ['a field that is left out is not managed, and a set has no order', {}, {}, []],
  ['a field that is set is compared', { address: '10.0.0.2' }, {}, ['address']],
  ['a field that the object once set is reset', {}, { applied: ['check.timeout'] }, ['check.timeout']],
  ['a write-only field that was never sent differs', { url: 'a' }, {}, ['url']],
  ['a write-only field is as it was sent', { url: 'a' }, { notes: sent({ url: 'a' }) }, []],
  ['a write-only field was edited', { url: 'b' }, { notes: sent({ url: 'a' }) }, ['url']],
  ['a write may have changed it', { url: 'a' }, { notes: sent({ url: 'a' }), applied: ['url#1'] }, ['url']],
  ['that write was followed by another', { url: 'a' }, { notes: sent({ url: 'a' }), applied: ['url#0'] }, []],
  ['a credential is as it was sent', { password: 'p' }, { notes: sent({ password: 'p' }) }, []],
  ['its key has changed', { password: 'p' }, { notes: sent({ password: 'p' }), digestKey: 'new' }, ['password']],
])('diff: %s', ([, edits, memory, fields]) => {
  expect(table.diff({ ...spec, ...edits }, found, { digestKey, ...memory }).map(({ field }) => field)).toEqual(fields);
});

test('a field that only a create sends is refused, by its values', () => {
  expect(table.diff({ ...spec, site: 'east' }, found)[0].refused).toContain('from "west" to "east"');
});

test('a create sends initial values, and an update resets and keeps', async () => {
  const common = { status: 'enable', servers: 'b,a' };
  expect(await table.createBody(spec, {})).toEqual({ ...common, site: { name: 'west' }, address: 'auto' });
  expect(await table.updateBody(spec, {})).toEqual(common);
  expect(await table.updateBody(spec, {}, { applied: ['check.timeout'] })).toEqual({ ...common, timeOut: 2000 });
  expect(await table.updateBody(spec, {}, { keep: found, base: { tags: [1] } })).toEqual({
    ...common,
    address: '10.0.0.1',
    timeOut: 5,
    tags: [1],
  });
});

test('the record never holds a credential or a long value, and a credential needs a key', () => {
  expect(JSON.stringify(sent({ password: 'hunter2', url: 'x'.repeat(5000) }))).not.toMatch(/hunter2|xxx/);
  expect(() => table.notes({ password: 'hunter2' })).toThrow('needs a digestKey');
});

test('a row for a field that the schema lacks is refused when the table is made', () => {
  expect(() => new FieldTable(schema, { 'check.timeuot': {} })).toThrow('check.timeuot, which the schema lacks');
});

test('what a create made equals its spec, has its signature, and reads back as a spec that changes nothing', async () => {
  const word = fc.stringMatching(/^[a-z]{1,5}$/);
  const specs = fc.record(
    {
      state: fc.constantFrom('active', 'disabled'),
      site: word,
      servers: fc.array(word),
      address: word,
      check: fc.record({ timeout: fc.nat() }),
    },
    { requiredKeys: ['site'] },
  );
  const property = fc.asyncProperty(specs, async (given) => {
    const parsed = schema.parse(given);
    const body = await table.createBody(parsed, {});
    const live = { timeOut: 2000, ...body, site_name: body.site.name, address: parsed.address ?? '10.0.0.1' };
    const read = await table.read(live, {});
    expect(table.diff(parsed, read)).toEqual([]);
    expect(table.possibleSignatures(read)).toContainEqual(table.signature(parsed));
    const listed = await table.toSpec(live, {});
    expect(table.diff(schema.parse(listed.spec), read)).toEqual([]);
    expect(listed.unreadable).toEqual(['url', 'password']);
  });
  await fc.assert(property, { seed: 16, numRuns: 100 });
});
