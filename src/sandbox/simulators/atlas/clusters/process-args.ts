import { z } from 'zod';
import { parseBody } from '../errors.ts';
import { type Operation, requireCurrentShape } from '../operation.ts';
import { dedicatedClusterOf } from './lookup.ts';
import { checkRunning, provision } from './provisioning.ts';
import { tlsOptions } from './request.ts';

const processArgsBody = tlsOptions
  .extend({
    changeStreamOptionsPreAndPostImagesExpireAfterSeconds: z.int().min(-1),
    chunkMigrationConcurrency: z.int(),
    defaultMaxTimeMS: z.int().min(0),
    defaultWriteConcern: z.string(),
    javascriptEnabled: z.boolean(),
    noTableScan: z.boolean(),
    oplogMinRetentionHours: z.number().min(0).nullable(),
    oplogSizeMB: z.int().min(0).nullable(),
    queryStatsLogVerbosity: z.int(),
    sampleRefreshIntervalBIConnector: z.int().min(0),
    sampleSizeBIConnector: z.int().min(0),
    transactionLifetimeLimitSeconds: z.int().min(1),
  })
  .partial();

/** What has not been set is null, apart from the few that Atlas gives a value. */
export function defaultProcessArgs(): Record<string, unknown> {
  return {
    ...Object.fromEntries(Object.keys(processArgsBody.shape).map((name) => [name, null])),
    customOpensslCipherConfigTls12: [],
    customOpensslCipherConfigTls13: [],
    javascriptEnabled: true,
    minimumEnabledTlsProtocol: 'TLS1_2',
    noTableScan: false,
    queryStatsLogVerbosity: 1,
    tlsCipherConfigMode: 'DEFAULT',
  };
}

const resource = {
  path: '/groups/{groupId}/clusters/{clusterName}/processArgs',
  versions: ['2023-01-01', '2024-08-05'],
};

export const processArgsOperations: Operation[] = [
  {
    ...resource,
    method: 'GET',
    handle(call) {
      requireCurrentShape(call);
      return { status: 200, body: dedicatedClusterOf(call).processArgs };
    },
  },
  {
    ...resource,
    method: 'PATCH',
    handle(call) {
      requireCurrentShape(call);
      const cluster = dedicatedClusterOf(call);
      checkRunning(cluster);
      Object.assign(cluster.processArgs, parseBody(processArgsBody, call.body));
      provision(call.atlas, cluster);
      return { status: 200, body: cluster.processArgs };
    },
  },
];
