import { Failure } from './failure.ts';

/** A template tag for URL paths: each value becomes exactly one segment, or one query value. */
export function path(literals: TemplateStringsArray, ...values: readonly (string | number)[]): string {
  return values.reduce<string>(
    (text, value, index) => text + segment(String(value)) + (literals[index + 1] ?? ''),
    literals[0] ?? '',
  );
}

function segment(value: string): string {
  // URL parsers resolve dot segments even when they are percent-encoded, and an empty one names the collection.
  if (value === '' || value === '.' || value === '..' || /\p{Surrogate}/u.test(value)) {
    throw Failure.stall(`${JSON.stringify(value)} cannot be used as a name in a URL. Choose another name.`, {
      reason: 'InvalidSpec',
    });
  }
  return encodeURIComponent(value);
}
