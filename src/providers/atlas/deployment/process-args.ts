import { z } from 'zod';
import { path } from '../../../api/index.ts';
import { maybe, type Route } from '../client/api.ts';
import type { Governs } from './opinions.ts';
import type { ProcessArgsSpec } from './shapes.ts';

export const liveProcessArgs = z.object({
  defaultWriteConcern: maybe(z.string()),
  javascriptEnabled: maybe(z.boolean()),
  minimumEnabledTlsProtocol: maybe(z.string()),
  noTableScan: maybe(z.boolean()),
  oplogMinRetentionHours: maybe(z.number()),
  oplogSizeMB: maybe(z.number()),
  sampleRefreshIntervalBIConnector: maybe(z.number()),
  sampleSizeBIConnector: maybe(z.number()),
});

export type ProcessArgs = z.output<typeof liveProcessArgs>;

/** `undefined` when the spec has no opinion on any of them. An explicit 0 or false is one. */
export function wantedProcessArgs(spec: ProcessArgsSpec = {}, governs: Governs): ProcessArgs | undefined {
  const wanted = {
    defaultWriteConcern: spec.defaultWriteConcern || undefined,
    javascriptEnabled: spec.javascriptEnabled ?? (governs('javascriptEnabled') ? true : undefined),
    minimumEnabledTlsProtocol:
      spec.minimumEnabledTlsProtocol || (governs('minimumEnabledTlsProtocol') ? 'TLS1_2' : undefined),
    noTableScan: spec.noTableScan ?? (governs('noTableScan') ? false : undefined),
    oplogMinRetentionHours: spec.oplogMinRetentionHours ? Number(spec.oplogMinRetentionHours) : undefined,
    oplogSizeMB: spec.oplogSizeMB,
    sampleRefreshIntervalBIConnector: spec.sampleRefreshIntervalBIConnector,
    sampleSizeBIConnector: spec.sampleSizeBIConnector,
  };
  return Object.values(wanted).some((value) => value !== undefined) ? wanted : undefined;
}

export function processArgsRoute(projectId: string, cluster: string): Route {
  return { path: path`/groups/${projectId}/clusters/${cluster}/processArgs`, version: '2024-08-05' };
}
