import { asSet } from '../../../kit/index.ts';
import type { Governs, Opinion } from './opinions.ts';
import type { ClusterSpec } from './shapes.ts';
import type { Tier, Wanted } from './wanted.ts';

type Settings = Omit<ClusterSpec, 'replicationSpecs' | 'diskSizeGB' | 'paused'>;

/** A cluster's fields beside its hardware, as far as the tier has them, with Atlas's defaults filled in. */
export function settingsOf(source: Settings, tier: Tier, governs: Governs = () => true): Settings {
  const or = <Value>(setting: Opinion, value: Value | undefined, fallback: Value): Value | undefined =>
    governs(setting) ? value || fallback : undefined;
  const everywhere = {
    tags: or('tags', source.tags && asSet(source.tags), []),
    terminationProtectionEnabled: or('terminationProtectionEnabled', source.terminationProtectionEnabled, false),
  };
  if (tier === 'flex') return everywhere;
  const labels = or('labels', source.labels && asSet(source.labels), []);
  if (tier === 'free') return { ...everywhere, labels };

  const { enabled = false, readPreference } = source.biConnector ?? {};
  const version = source.versionReleaseSystem === 'CONTINUOUS' ? undefined : source.mongoDBMajorVersion;
  const clusterType = source.clusterType || 'REPLICASET';
  return {
    ...everywhere,
    labels,
    clusterType,
    mongoDBMajorVersion: version ? version.replace(/^\d+$/, '$&.0') : undefined,
    versionReleaseSystem: or('versionReleaseSystem', source.versionReleaseSystem, 'LTS'),
    backupEnabled: or('backupEnabled', source.backupEnabled, false),
    pitEnabled: or('pitEnabled', source.pitEnabled, false),
    biConnector: governs('biConnector')
      ? { enabled, readPreference: enabled ? readPreference?.toLowerCase() || 'secondary' : undefined }
      : undefined,
    encryptionAtRestProvider: or('encryptionAtRestProvider', source.encryptionAtRestProvider, 'NONE'),
    rootCertType: or('rootCertType', source.rootCertType, 'ISRGROOTX1'),
    configServerManagementMode: (clusterType !== 'REPLICASET' && source.configServerManagementMode) || undefined,
  };
}

/** What the spec asks of a cluster that exists. A 1.x spec without a type takes a sharded cluster as it is. */
export function wantedSettings(wanted: Wanted, tier: Tier, governs: Governs): Settings {
  const settings = settingsOf(wanted, tier, governs);
  return wanted.legacy && !wanted.clusterType ? { ...settings, clusterType: undefined } : settings;
}
