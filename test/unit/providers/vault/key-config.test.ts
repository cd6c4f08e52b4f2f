import { expect, test } from 'vitest';
import { compareKey } from '../../../../src/providers/vault/key/config.ts';

const settled = {
  type: 'ed25519',
  exportable: false,
  allow_plaintext_backup: false,
  deletion_allowed: true,
  latest_version: 5,
  min_available_version: 0,
  min_decryption_version: 1,
  min_encryption_version: 0,
};
const raised = { min_decryption_version: 3, min_encryption_version: 4 };
const both = ['minimumDecryptionVersion', 'minimumEncryptionVersion'];
const zeros = { minimumDecryptionVersion: 0, minimumEncryptionVersion: 0 };

test.for([
  { why: 'an unset spec matches a new key' },
  { why: 'Vault stores a decryption minimum of 0 as 1', spec: zeros },
  { why: 'minimums that the spec never set are left alone', key: raised },
  {
    why: 'minimums that the spec stopped setting are reset',
    key: raised,
    applied: both,
    fields: both,
    config: { min_decryption_version: 1, min_encryption_version: 0 },
  },
  {
    why: 'a trimmed key is reset to its oldest version',
    spec: zeros,
    key: { ...raised, min_available_version: 2 },
    fields: both,
    config: { min_decryption_version: 2, min_encryption_version: 2 },
  },
  {
    why: 'a trimmed version is refused',
    spec: { minimumDecryptionVersion: 1 },
    key: { ...raised, min_available_version: 2 },
    refused: ['minimumDecryptionVersion'],
  },
  {
    why: 'a version ahead of the key is refused, and does not spoil the rest of the write',
    spec: { minimumDecryptionVersion: 2, minimumEncryptionVersion: 6 },
    key: { deletion_allowed: false },
    fields: ['minimumDecryptionVersion', 'deletionAllowed'],
    refused: ['minimumEncryptionVersion'],
    config: { deletion_allowed: true },
  },
  {
    why: 'a one-way flag is set on its own',
    spec: { allowPlaintextBackup: true },
    fields: ['allowPlaintextBackup'],
    config: { allow_plaintext_backup: true },
  },
  {
    why: 'a one-way flag is not cleared, whether false or unset',
    spec: { exportable: false },
    key: { exportable: true, allow_plaintext_backup: true },
    refused: ['exportable', 'allowPlaintextBackup'],
  },
  { why: 'another type is a change with no write', spec: { type: 'rsa-2048' }, fields: ['type'] },
])('$why', ({ spec, key, applied = [], fields = [], refused = [], config = {} }) => {
  const result = compareKey({ engine: 'e', type: 'ed25519', ...spec }, { ...settled, ...key }, applied);
  expect({
    fields: result.changes.filter((change) => !change.refused).map(({ field }) => field),
    refused: result.changes.filter((change) => change.refused).map(({ field }) => field),
    config: result.config,
  }).toEqual({ fields, refused, config });
});
