/**
 * zod makes an issue of a few hundred bytes for every wrong element, so 15 MiB of `[0,0,…]` costs gigabytes. It has no
 * option against that: `z.validate` gives no value or reason, and stops neither in a record nor for a failed check.
 * This module therefore wraps `_zod.run` of each list and map, and of their elements. Once a list or map is
 * known to be wrong and `MAX_WRONG` elements in it have failed, at any depth, the others are passed over.
 * A parse that does not come through here behaves as before.
 */
import { z } from 'zod';

type Schema = z.core.$ZodType;

const MAX_WRONG = 100;

/** The members of a schema's definition that apply to any number of elements. */
const REPEATED = new Set(['element', 'keyType', 'valueType', 'catchall', 'rest']);

/** The error map, by which a wrapped schema also recognises a parse of this module. */
const error: z.core.$ZodErrorMap = (issue) =>
  issue.code === 'invalid_type' && issue.input === undefined ? 'is required' : undefined;

const visited = new WeakSet<Schema>();
const wrapped = new WeakSet<Schema>();

// Parsing is synchronous, so all parses can share these two variables.
/** How many wrapped schemas have failed so far. */
let failures = 0;
/** The innermost wrapped schema that is running. */
let enclosing: { readonly issues: z.core.$ZodRawIssue[]; readonly failuresBefore: number } | undefined;

function wrap(schema: Schema): void {
  if (wrapped.has(schema)) return;
  wrapped.add(schema);
  const internals = schema._zod;
  const run = internals.run.bind(internals);
  internals.run = (payload, context) => {
    if (context.error !== error) return run(payload, context);
    const outer = enclosing;
    const first = outer?.issues[0];
    if (first && failures - outer.failuresBefore >= MAX_WRONG) {
      // The remaining elements stay unparsed, so no refinement of the list, or of anything above it, may read them.
      if (first.continue !== false) outer.issues[0] = { ...first, continue: false };
      return payload;
    }
    enclosing = { issues: payload.issues, failuresBefore: failures };
    try {
      const result = run(payload, context);
      if ('issues' in result && result.issues.length > 0) failures++;
      return result;
    } finally {
      enclosing = outer;
    }
  };
}

const isSchema = (value: unknown): value is Schema => value instanceof z.core.$ZodType;

function visit(schema: Schema): void {
  if (visited.has(schema)) return;
  visited.add(schema);
  const members: [string, unknown][] = Object.entries(schema._zod.def);
  for (const [name, member] of members) {
    if (REPEATED.has(name) && isSchema(member)) for (const each of [schema, member]) wrap(each);
    for (const inner of [member].flat()) if (isSchema(inner)) visit(inner);
  }
  if (schema instanceof z.core.$ZodObject) for (const field of Object.values(schema._zod.def.shape)) visit(field);
  if (schema instanceof z.core.$ZodLazy) visit(schema._zod.innerType);
}

/** `safeParse`, with the same verdict and value, and a limited number of issues. */
export function safeParseWithLimit<Value>(schema: z.core.$ZodType<Value>, input: unknown): z.ZodSafeParseResult<Value> {
  visit(schema);
  return z.safeParse(schema, input, { error });
}
