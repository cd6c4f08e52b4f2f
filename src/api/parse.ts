import { z } from 'zod';
import { safeParseWithLimit } from './issue-limit.ts';

/** What `parseBounded` gives: the parsed value, or what is wrong with the input. */
export type Parsed<Value> =
  | { readonly valid: true; readonly value: Value }
  | { readonly valid: false; readonly value?: undefined; readonly problem: string };

const MAX_ISSUES_NAMED = 5;

/**
 * Parses a provider's reply, or any other input of unknown size, in place of `safeParse`. A list of a million wrong
 * elements costs no more memory than one of a million right ones. The problem names the first wrong fields below
 * `root`, as in `reply.results[0].id: is required`. A schema that throws, or runs out of stack, is a problem too.
 */
export function parseBounded<Value>(schema: z.core.$ZodType<Value>, input: unknown, root = 'reply'): Parsed<Value> {
  let result;
  try {
    result = safeParseWithLimit(schema, input);
  } catch (error) {
    return { valid: false, problem: `${root}: ${error instanceof Error ? error.message : String(error)}` };
  }
  if (result.success) return { valid: true, value: result.data };
  const { issues } = result.error;
  const lines = issues.slice(0, MAX_ISSUES_NAMED).map(({ path, message }) => {
    return `${z.core.toDotPath([root, ...path])}: ${message}`;
  });
  const others = issues.length - lines.length;
  if (others > 0) lines.push(`and at least ${others} more`);
  return { valid: false, problem: lines.join('; ') };
}
