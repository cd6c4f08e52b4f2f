import type { z } from 'zod';
import { Failure, parseBounded } from '../../api/index.ts';

/**
 * Parses what a provider answered. A reply that does not fit is a failed read, and never an empty one. `messageFor`
 * is given the wrong fields, each named by its path below `root`.
 */
export function parseReply<Body>(
  schema: z.ZodType<Body>,
  content: unknown,
  messageFor: (problem: string) => string,
  root?: string,
): Body {
  const parsed = parseBounded(schema, content, root);
  if (parsed.valid) return parsed.value;
  throw Failure.retry(messageFor(parsed.problem));
}
