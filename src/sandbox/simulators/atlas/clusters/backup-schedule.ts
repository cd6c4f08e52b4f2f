import { z } from 'zod';
import { parseBody, refuse, refuseAttribute, refuseMissing } from '../errors.ts';
import { cloud, newId, objectId, regionName } from '../fields.ts';
import { type Call, linksTo, type Operation, requireCurrentShape } from '../operation.ts';
import type { BackupSchedule, Cluster } from '../state.ts';
import { dedicatedClusterOf } from './lookup.ts';
import { checkRunning } from './provisioning.ts';

const upTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);
/** For a monthly item, 40 is the last day of the month. */
const INTERVALS = {
  hourly: [1, 2, 4, 6, 8, 12],
  daily: [1],
  weekly: upTo(7),
  monthly: [...upTo(28), 40],
  yearly: upTo(12),
};

const policyItem = z
  .strictObject({
    id: objectId.optional(),
    frequencyType: z.enum(['hourly', 'daily', 'weekly', 'monthly', 'yearly']),
    frequencyInterval: z.int(),
    retentionUnit: z.enum(['days', 'weeks', 'months', 'years']),
    retentionValue: z.int().min(1),
  })
  .refine(({ frequencyType, frequencyInterval }) => INTERVALS[frequencyType].includes(frequencyInterval), {
    path: ['frequencyInterval'],
    error: 'not an interval of this frequency type',
  });
const policyBody = z.strictObject({ id: objectId, policyItems: z.array(policyItem) });
const copySetting = z.strictObject({
  cloudProvider: cloud,
  regionName,
  zoneId: objectId,
  shouldCopyOplogs: z.boolean().default(false),
  frequencies: z.array(z.enum(['HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'YEARLY', 'ON_DEMAND'])).default([]),
});
const scheduleBody = z
  .strictObject({
    autoExportEnabled: z.boolean(),
    export: z.strictObject({ exportBucketId: objectId, frequencyType: z.enum(['monthly', 'yearly']) }),
    useOrgAndGroupNamesInExportPrefix: z.boolean(),
    referenceHourOfDay: z.int().min(0).max(23),
    referenceMinuteOfHour: z.int().min(0).max(59),
    restoreWindowDays: z.int().min(1),
    updateSnapshots: z.boolean(),
    copySettings: z.array(copySetting),
    policies: z.array(policyBody).max(1),
  })
  .partial();

export function defaultBackupSchedule(): BackupSchedule {
  const policyItems = [
    { frequencyType: 'hourly', frequencyInterval: 6, retentionUnit: 'days', retentionValue: 7 },
    { frequencyType: 'daily', frequencyInterval: 1, retentionUnit: 'days', retentionValue: 7 },
    { frequencyType: 'weekly', frequencyInterval: 6, retentionUnit: 'weeks', retentionValue: 4 },
    { frequencyType: 'monthly', frequencyInterval: 40, retentionUnit: 'months', retentionValue: 12 },
    { frequencyType: 'yearly', frequencyInterval: 12, retentionUnit: 'years', retentionValue: 1 },
  ].map((item) => ({ ...item, id: newId() }));
  return {
    autoExportEnabled: false,
    useOrgAndGroupNamesInExportPrefix: false,
    referenceHourOfDay: 17,
    referenceMinuteOfHour: 24,
    restoreWindowDays: 7,
    copySettings: [],
    policies: [{ id: newId(), policyItems }],
  };
}

function backedUpClusterOf(call: Call): Cluster {
  requireCurrentShape(call);
  const cluster = dedicatedClusterOf(call);
  if (!cluster.backupEnabled) {
    refuse(404, 'BACKUP_CONFIG_NOT_FOUND', `The cluster ${cluster.name} has no backup configuration.`, [cluster.name]);
  }
  return cluster;
}

function checkPolicy({ id, policyItems }: z.infer<typeof policyBody>, current: BackupSchedule['policies'][0]): void {
  if (id !== current.id) refuse(400, 'INVALID_POLICY_ID', `${id} is not the policy of this cluster.`, [id]);
  if (policyItems.length === 0) refuse(400, 'INVALID_NUM_OF_POLICY_ITEMS', 'A policy needs at least one item.');
  for (const item of policyItems) {
    if (item.id === undefined) continue;
    const old = current.policyItems.find((candidate) => candidate.id === item.id);
    if (!old) refuse(400, 'INVALID_POLICY_ITEM_ID', `There is no policy item ${item.id}.`, [item.id]);
    if (old.frequencyType !== item.frequencyType) {
      refuse(400, 'INVALID_FREQUENCY_TYPE_CHANGE', 'A policy item keeps its frequency type.');
    }
  }
}

function change(cluster: Cluster, body: unknown): void {
  checkRunning(cluster);
  const { policies: [policy] = [], updateSnapshots: _writeOnly, ...plain } = parseBody(scheduleBody, body);
  const schedule = { ...cluster.backupSchedule, ...plain };
  if (policy) {
    checkPolicy(policy, schedule.policies[0]);
    const policyItems = policy.policyItems.map((item) => ({ ...item, id: item.id ?? newId() }));
    schedule.policies = [{ id: policy.id, policyItems }];
  }
  if (schedule.autoExportEnabled && !schedule.export) refuseMissing('export');
  if (plain.copySettings?.some((copy) => !cluster.replicationSpecs.some(({ zoneId }) => zoneId === copy.zoneId))) {
    refuseAttribute('copySettings.zoneId', 'it is not a zone of this cluster');
  }
  cluster.backupSchedule = schedule;
}

function answerAfter(act: (cluster: Cluster, body: unknown) => void): Operation['handle'] {
  return (call) => {
    const cluster = backedUpClusterOf(call);
    act(cluster, call.body);
    const { backupSchedule, id: clusterId, name: clusterName } = cluster;
    return { status: 200, body: { ...backupSchedule, clusterId, clusterName, links: linksTo(call, call.path) } };
  };
}

const resource = {
  path: '/groups/{groupId}/clusters/{clusterName}/backup/schedule',
  versions: ['2023-01-01', '2024-08-05'],
};

export const backupScheduleOperations: Operation[] = [
  { ...resource, method: 'GET', handle: answerAfter(() => {}) },
  { ...resource, method: 'PATCH', handle: answerAfter(change) },
  {
    ...resource,
    method: 'DELETE',
    handle: answerAfter(({ backupSchedule }) => {
      backupSchedule.policies[0].policyItems = [];
    }),
  },
];
