import { z } from 'zod';
import { type Readable, storedDefault } from '../../../api/index.ts';
import { atMost, LIMITS } from '../limits.ts';
import { atlasType, type NamespacedRef, namespacedRef } from '../references.ts';

/** Manifests for 1.x write these words in capitals. */
function anyCase<const Word extends string>(...words: [Word, ...Word[]]): z.ZodType<Word, string> {
  return z.string().toLowerCase().pipe(z.enum(words));
}

const policyId = z.string().optional().describe('Ignored: Atlas assigns the ids.');

const policySpec = z.object({
  id: policyId,
  items: atMost(
    LIMITS.backupPolicyItems,
    z.array(
      z.object({
        id: policyId,
        frequencyType: anyCase('hourly', 'daily', 'weekly', 'monthly', 'yearly'),
        frequencyInterval: z.int().min(1).max(40),
        retentionUnit: anyCase('days', 'weeks', 'months', 'years'),
        retentionValue: z.int().min(1),
      }),
    ),
  ).describe('How often snapshots are taken, and how long each is kept.'),
});

const scheduleSpec = z
  .object({
    policy: namespacedRef.optional().describe('The AtlasBackupPolicy to follow.'),
    policies: atMost(LIMITS.backupPolicies, z.array(namespacedRef))
      .optional()
      .describe('Several policies, whose items all apply.'),
    referenceHourOfDay: z.int().min(0).max(23).default(0).describe('In UTC.'),
    referenceMinuteOfHour: z.int().min(0).max(59).default(0),
    restoreWindowDays: storedDefault(z.int().default(1)),
    updateSnapshots: z.boolean().default(false).describe('Apply a new retention to the snapshots that exist, too.'),
    autoExportEnabled: storedDefault(z.boolean().default(false)),
    export: z
      .object({ exportBucketId: z.string(), frequencyType: storedDefault(z.string().default('monthly')) })
      .optional(),
    useOrgAndGroupNamesInExportPrefix: z.boolean().default(false),
    copySettings: z
      .array(
        z.object({
          cloudProvider: storedDefault(z.enum(['AWS', 'GCP', 'AZURE']).default('AWS')),
          regionName: z.string().optional().pipe(z.string()),
          shouldCopyOplogs: z.boolean().default(false),
          frequencies: z.array(z.string().toUpperCase()).default([]),
        }),
      )
      .default([])
      .describe('Other regions that snapshots are copied to.'),
  })
  .refine((spec) => Boolean(spec.policy?.name || spec.policies?.some(({ name }) => name)), {
    path: ['policy'],
    error: 'is required',
  });

export type PolicySpec = z.output<typeof policySpec>;
export type ScheduleSpec = z.output<typeof scheduleSpec>;

export const policyObjects: Readable<PolicySpec> = {
  type: atlasType('AtlasBackupPolicy', 'atlasbackuppolicies'),
  spec: policySpec,
};

export const scheduleObjects: Readable<ScheduleSpec> = {
  type: atlasType('AtlasBackupSchedule', 'atlasbackupschedules'),
  spec: scheduleSpec,
};

export function policyRefs(spec: ScheduleSpec | undefined): NamespacedRef[] {
  return [spec?.policy ?? [], spec?.policies ?? []].flat().filter(({ name }) => name !== '');
}
