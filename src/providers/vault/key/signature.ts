import type { TransitKey } from '../api/transit.ts';
import { KEY_TYPES, type KeySpec } from '../schemas.ts';

/** What a create asks for that Vault can never take back. */
export type Signature = readonly [type: string, exportable: boolean, allowPlaintextBackup: boolean];

export function signatureOf({ type, exportable = false, allowPlaintextBackup = false }: KeySpec): Signature {
  return [type, exportable, allowPlaintextBackup];
}

/** A create turns the flags on in a second call, so one that is off may have been asked for. */
const askedFor = (isOn: boolean | undefined): boolean[] => (isOn ? [true] : [false, true]);

/** The signature of each create that could have led to this key. Policies without a key may be left from any. */
export function possibleSignatures(key: TransitKey | undefined): Signature[] {
  return (key ? [key.type] : KEY_TYPES).flatMap((type) =>
    askedFor(key?.exportable).flatMap((exportable) =>
      askedFor(key?.allow_plaintext_backup).map((backup): Signature => [type, exportable, backup]),
    ),
  );
}
