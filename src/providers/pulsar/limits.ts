import type { z } from 'zod';

// These limits are refinements, which stay out of the CRDs, because upstream's CRDs accept any size.

/** A name travels in a URL, and the broker takes 8 KiB for a request's line and headers together. */
const MAX_LENGTH = 4096;

/** Each entry costs a call or a look-up, and most have a place in the record, which an annotation must hold. */
const MAX_ENTRIES = 2000;

/** For a name or an address. Checks that are added after it see no longer text. */
export function limitedText(text: z.ZodString): z.ZodString {
  return text.refine(({ length }) => length <= MAX_LENGTH, {
    error: `may have at most ${MAX_LENGTH} characters`,
    abort: true,
  });
}

/** For a list or a map. */
export function limitedEntries<Schema extends z.ZodType<object>>(entries: Schema): Schema {
  return entries.refine((all) => Object.keys(all).length <= MAX_ENTRIES, {
    error: `may have at most ${MAX_ENTRIES} entries`,
    abort: true,
  });
}
