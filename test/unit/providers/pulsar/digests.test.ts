import { expect, test } from 'vitest';
import { withoutCredential } from '../../../../src/providers/pulsar/cluster-record.ts';
import { schemaChanges } from '../../../../src/providers/pulsar/topic-schema.ts';

test("a schema's digest, which records hold, depends on neither spacing nor the order of keys", () => {
  const schema = '{ "type": "record", "fields": [{ "name": "id", "default": null }], "doc": "" }';
  expect(schemaChanges({ type: 'AVRO', schema, properties: {} }, [], undefined)).toMatchObject([
    { to: 'AVRO 62f148896573f6a3' },
  ]);
});

test("a cluster record's credential is compared without its empty members", () => {
  const digestOf = (text: string) => withoutCredential({ authenticationParameters: text }).authenticationParameters;
  expect(digestOf('{"b":"2","scope":"","a":"1"}')).toBe(digestOf('{"a":"1","b":"2"}'));
  expect(digestOf('{"a":"1","b":"3"}')).not.toBe(digestOf('{"a":"1","b":"2"}'));
  expect(digestOf('token:one')).not.toBe(digestOf('token:two'));
});
