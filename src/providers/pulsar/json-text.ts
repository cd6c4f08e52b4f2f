import type { z } from 'zod';
import { canonicalJson, parseBounded } from '../../api/index.ts';

/** Undefined unless the text is JSON of this shape. The parser's message, which quotes the text, is dropped. */
export function parseJson<Value>(text: string | undefined, shape: z.ZodType<Value>): Value | undefined {
  try {
    return parseBounded(shape, JSON.parse(text ?? '')).value;
  } catch {
    return undefined;
  }
}

/** One spelling for all texts that hold the same JSON. Text that is not JSON is only trimmed. */
export function respelled(text: string, keepsMember: (value: unknown) => boolean = () => true): string {
  const pruned = (_key: string, value: unknown): unknown => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).filter(([, member]) => keepsMember(member)));
  };
  try {
    return canonicalJson(JSON.parse(text, pruned));
  } catch {
    return text.trim();
  }
}
