import { z } from 'zod';
import type { FieldRow } from '../../../kit/index.ts';
import type { Pointer } from '../api/rows.ts';
import type { Netris } from '../provider.ts';
import { rangeOf } from '../range.ts';

/** For a field that netris-operator's CRD lets one leave out, although nothing can be made without it. */
export function needed(schema: z.ZodString): z.ZodType<string, string | undefined> {
  return z.string().optional().pipe(schema);
}

export function nameOf(noun: string): z.ZodString {
  const error = `must be the name of a Netris ${noun}`;
  return z.string({ error }).min(1, error);
}

/** The row of a field that names a site or a tenant, which Netris takes by its id. */
export function byId(noun: 'site' | 'tenant'): FieldRow<string, unknown, { readonly client: Netris }> {
  return {
    toWire: async (name, { client: { catalog } }) => ({ id: await catalog.idOf(noun, name) }),
    fromWire: (pointer: Pointer, { client: { catalog } }) => catalog.nameOf(noun, pointer),
  };
}

const prefixError = 'must be a prefix such as 192.0.2.0/24 or 2001:db8::/48';
export const prefix = z.string({ error: prefixError }).refine((text) => rangeOf(text) !== undefined, prefixError);

export const optionalIPv4 = z
  .string()
  .refine((text) => text === '' || z.ipv4().safeParse(text).success, 'must be an IPv4 address, without a prefix length')
  .default('');
