// Checked by tsc, not run: what an operator author gets from the schemas without writing a type.
import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import {
  defineKind,
  defineProvider,
  defineReferenceKind,
  immutable,
  type Kind,
  sensitive,
} from '../../../src/index.ts';

const provider = defineProvider({
  name: 'shop',
  settings: z.object({ token: sensitive(z.string()) }),
  open: ({ settings }) => ({ header: `Bearer ${settings.token}` }),
});
const type = { group: 'example.com', version: 'v1', kind: 'A', plural: 'as' };
const account = defineReferenceKind({ provider, type, description: '', spec: z.object({ url: z.string() }) });
const spec = z.object({ name: immutable(z.string()), size: z.number().default(1), account: z.string() });

const widget = defineKind({
  provider,
  type,
  description: '',
  spec,
  target: spec.pick({ name: true, account: true }),
  statusFields: z.object({ free: z.number().optional() }),
  references: ({ spec }) => [{ kind: account, name: spec.account }],
  identity({ target }) {
    expectTypeOf(target).toEqualTypeOf<{ name: string; account: string }>();
    return target.name;
  },
  connect({ get, find, target, session }) {
    expectTypeOf(session).toEqualTypeOf<{ header: string }>();
    expectTypeOf(find(account, { name: 'a' })?.spec).toEqualTypeOf<{ url: string } | undefined>();
    return { endpoint: get(account, { name: target.account }).spec.url, retries: 3 };
  },
  async observe({ client, spec }) {
    expectTypeOf(client.retries).toBeNumber();
    expectTypeOf(spec).toBeNullable();
    return client.retries > 0 ? { exists: true, state: { used: 1 } } : { exists: false };
  },
  diff({ spec }, state) {
    expectTypeOf(spec).toEqualTypeOf<{ name: string; size: number; account: string }>();
    expectTypeOf(state).toEqualTypeOf<{ used: number }>();
    return [];
  },
  status: (_context, { used }) => ({ fields: { free: 10 - used } }),
  async create() {},
  async update() {},
  async delete({ spec }) {
    expectTypeOf(spec).toBeNullable();
  },
});

// @ts-expect-error The field's type follows from statusFields.
widget.status = () => ({ fields: { free: 'many' } });

expectTypeOf(widget).toExtend<Kind>();
expectTypeOf(account).toExtend<Kind>();
