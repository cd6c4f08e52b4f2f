import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../index.ts';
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

export function changesBetween(found: Fields, wanted: Fields, sent: Notes): Change[] {
  return Object.entries(wanted).flatMap(([field, to]) => {
    const from = found[field];
    const isEqual = from === undefined ? sent[field] === String(to) : isDeepStrictEqual(from, to);
    return to === undefined || isEqual ? [] : [{ field, from: from ?? sent[field], to }];
  });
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
