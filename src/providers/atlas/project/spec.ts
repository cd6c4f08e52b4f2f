import { z } from 'zod';
import { immutable, type KubeObject, type Readable, storedDefault, unsupported } from '../../../api/index.ts';
import { entryFields, entryList } from '../access-list/entry.ts';
import { atlasType, namespacedRef } from '../references.ts';

const flag = z.boolean().optional();

export const maintenanceWindowSpec = z
  .object({
    dayOfWeek: z.int().min(1).max(7).optional().describe('1 is Sunday.'),
    hourOfDay: z.int().min(0).max(23).optional(),
    autoDefer: flag.describe('Put off each maintenance by one week.'),
    defer: flag.describe('Put off the next maintenance. Sent once each time it is turned on.'),
    startASAP: flag.describe('Start the next maintenance now. Sent once each time it is turned on.'),
  })
  .refine((window) => window.dayOfWeek !== undefined || !Object.values(window).some(Boolean), {
    path: ['dayOfWeek'],
    error: 'is required in a maintenance window',
  })
  .refine((window) => !(window.defer && window.startASAP), 'set only one of defer and startASAP');

export const projectSettings = z.object({
  isCollectDatabaseSpecificsStatisticsEnabled: flag,
  isDataExplorerEnabled: flag,
  isExtendedStorageSizesEnabled: flag,
  isPerformanceAdvisorEnabled: flag,
  isRealtimePerformancePanelEnabled: flag,
  isSchemaAdvisorEnabled: flag,
});

/** The Atlas operator writes unset blocks back as objects full of empty values. */
function asksForAnything(value: unknown): boolean {
  // A list instead of recursion, because the API server stores these blocks at any depth.
  const values = [value];
  for (const each of values) {
    if (typeof each === 'object' && each !== null) for (const inner of Object.values(each)) values.push(inner);
    else if (each) return true;
  }
  return false;
}

export const unsupportedBlocks = {
  alertConfigurationSyncEnabled: unsupported(),
  alertConfigurations: unsupported(),
  auditing: unsupported(),
  backupCompliancePolicyRef: unsupported(asksForAnything),
  cloudProviderAccessRoles: unsupported(),
  cloudProviderIntegrations: unsupported(),
  customRoles: unsupported(),
  encryptionAtRest: unsupported(asksForAnything),
  integrations: unsupported(),
  networkPeers: unsupported(),
  privateEndpoints: unsupported(),
  regionalizedPrivateEndpoint: unsupported(),
  teams: unsupported(),
  x509CertRef: unsupported(asksForAnything),
};

export const projectTarget = z.object({
  name: immutable(z.string().refine((name) => name !== '', 'must not be empty')).describe(
    "The project's name in Atlas.",
  ),
  connectionSecretRef: namespacedRef
    .optional()
    .describe('A Secret with Atlas credentials, used instead of the global one.'),
});

const projectSpec = projectTarget.extend({
  regionUsageRestrictions: immutable(
    storedDefault(z.enum(['NONE', 'GOV_REGIONS_ONLY', 'COMMERCIAL_FEDRAMP_REGIONS_ONLY']).default('NONE')),
  ).describe('Only for Atlas for Government.'),
  withDefaultAlertsSettings: storedDefault(z.boolean().default(true)).describe('Used when the project is created.'),
  projectIpAccessList: entryList.optional().describe('Where clients may connect from.'),
  maintenanceWindow: maintenanceWindowSpec.optional(),
  settings: projectSettings.optional().describe('A setting that is left out stays as it is.'),
  ...unsupportedBlocks,
});

export type ProjectSpec = z.output<typeof projectSpec>;

export const projectObjects: Readable<ProjectSpec> = {
  type: atlasType('AtlasProject', 'atlasprojects'),
  spec: projectSpec,
};

export const projectStatus = z.object({
  id: z.string().optional(),
  expiredIpAccessList: z.array(entryFields).optional(),
});

const idField = projectStatus.pick({ id: true });

export function publishedId({ status }: KubeObject): string | undefined {
  return idField.safeParse(status).data?.id || undefined;
}
