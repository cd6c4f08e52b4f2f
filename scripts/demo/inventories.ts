import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Inventory } from '../../src/sandbox/stand-ins/stand-in.ts';
import { probe } from '../../src/local-servers/probe.ts';

export async function readInventory(url: string): Promise<Inventory> {
  const { status, body } = await probe(url);
  if (status !== 200) throw new Error(`${url} answers ${status}: ${body}`);
  return z.record(z.string(), z.unknown()).parse(JSON.parse(body));
}

/** The paths that were added, changed or removed. */
export function differences(before: Inventory, after: Inventory): string[] {
  return Object.keys({ ...before, ...after }).filter((path) => !isDeepStrictEqual(before[path], after[path]));
}

/** The value at a dotted path of fields in one stored resource. */
export function fieldOf(inventory: Inventory, resource: string, field: string): unknown {
  return field
    .split('.')
    .reduce<unknown>(
      (value, name) => (typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined),
      inventory[resource],
    );
}
