import { type Change, changedFields } from '../../index.ts';
import type { Fields } from './resource.ts';

interface Rules {
  readonly unreported?: readonly string[];
  readonly assigned?: string;
}

type Notes = Readonly<Record<string, string>>;

/** What to remember of fields that were sent, in case Netris does not report them. */
export function notesOn({ unreported = [] }: Rules, sent: Fields): Notes {
  return Object.fromEntries(unreported.map((field) => [field, String(sent[field])]));
}

/** A field that Netris does not report is taken to be as it was last sent. */
export function changesBetween(found: Fields, wanted: Fields, sent: Notes): Change[] {
  return changedFields(found, wanted)
    .filter(({ field, from, to }) => from !== undefined || sent[field] !== String(to))
    .map((change) => ({ ...change, from: change.from ?? sent[change.field] }));
}

/** The fields by which to recognise what a create made. */
export function signatureOf({ unreported = [] }: Rules, fields: Fields): Fields {
  return Object.fromEntries(
    Object.entries(fields).filter(([field, value]) => value !== undefined && !unreported.includes(field)),
  );
}

/** The signature of each create that could have led to these fields. */
export function possibleSignatures(rules: Rules, found: Fields): Fields[] {
  const origins = rules.assigned === undefined ? [found] : [found, { ...found, [rules.assigned]: undefined }];
  return origins.map((fields) => signatureOf(rules, fields));
}
