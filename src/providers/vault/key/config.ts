import type { Change } from '../../../api/index.ts';
import type { KeyConfig, TransitKey } from '../api/transit.ts';
import type { KeySpec } from '../schemas.ts';

const ONE_WAY = [
  { field: 'exportable', setting: 'exportable' },
  { field: 'allowPlaintextBackup', setting: 'allow_plaintext_backup' },
] as const;

const MINIMUMS = [
  { field: 'minimumDecryptionVersion', setting: 'min_decryption_version', lowest: 1 },
  { field: 'minimumEncryptionVersion', setting: 'min_encryption_version', lowest: 0 },
] as const;

type Minimums = Pick<KeySpec, (typeof MINIMUMS)[number]['field']>;

/**
 * The minimums that a spec sets. One that it stops setting is reset. One that it never set is left alone, because
 * someone may have raised it to retire a leaked version.
 */
export function minimumsIn(spec: Minimums): string[] {
  return MINIMUMS.filter(({ field }) => spec[field] !== undefined).map(({ field }) => field);
}

/** How a key differs from its spec, and the one write that makes each change that Vault allows. */
export function compareKey(
  spec: KeySpec,
  key: TransitKey,
  applied: readonly string[],
): { readonly changes: Change[]; readonly config: KeyConfig } {
  const changes: Change[] = [];
  const config: KeyConfig = {};
  if (key.type !== spec.type) changes.push({ field: 'type', from: key.type, to: spec.type });

  for (const { field, setting } of ONE_WAY) {
    const change = { field, from: key[setting], to: spec[field] ?? false };
    if (change.from === change.to) continue;
    if (change.to) config[setting] = true;
    const refused = 'Vault cannot turn this off again. A key without it needs another name.';
    changes.push(change.to ? change : { ...change, refused });
  }

  let unavailable = false;
  for (const { field, setting, lowest } of MINIMUMS) {
    if (spec[field] === undefined && !applied.includes(field)) continue;
    const change = { field, from: key[setting], to: spec[field] || Math.max(lowest, key.min_available_version) };
    if (change.from === change.to) continue;
    config[setting] = change.to;
    const refused = whyUnavailable(change.to, key);
    unavailable ||= refused !== undefined;
    changes.push(refused === undefined ? change : { ...change, refused });
  }
  // Vault checks the minimums against each other, and drops the whole write if it dislikes one.
  if (unavailable) for (const { setting } of MINIMUMS) delete config[setting];

  if (!key.deletion_allowed) {
    config.deletion_allowed = true;
    changes.push({ field: 'deletionAllowed', from: false, to: true });
  }
  return { changes, config };
}

function whyUnavailable(version: number, key: TransitKey): string | undefined {
  if (version > key.latest_version) {
    return `It is ${version}, but the key's latest version is ${key.latest_version}. Rotate the key, or lower it.`;
  }
  if (version < key.min_available_version) {
    return `It is ${version}, but versions below ${key.min_available_version} have been trimmed. Raise it.`;
  }
  return undefined;
}
