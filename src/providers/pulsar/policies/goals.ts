import { z } from 'zod';
import type { KubeObject, Lookups, StatusPart } from '../../../api/index.ts';
import type { Admin } from '../connection/admin.ts';
import { asSet } from '../names.ts';
import { geoClusters } from '../replication.ts';
import type { PolicyFields } from './fields.ts';
import { goalsOf, memberOf, type Goal } from './plan.ts';
import type { Level } from './policy.ts';

type Spec = PolicyFields & { readonly connectionRef: { readonly name: string } };

export const clustersOf = (lookups: Lookups, spec: Spec): string[] =>
  asSet([...(spec.replicationClusters ?? []), ...geoClusters(lookups, spec)]);

/** The goals of an object, with its references resolved. One that is being deleted has none. */
export function goalsFor(
  level: Level,
  context: Lookups & { readonly spec: Spec | undefined; readonly applied: readonly string[]; readonly client: Admin },
): Goal[] {
  const { spec, applied, client } = context;
  if (spec === undefined) return [];
  const localCluster = client.connection.spec.clusterName;
  return goalsOf(spec, applied, { level, clusters: clustersOf(context, spec), localCluster });
}

export const replicationStatusFields = z.object({
  geoReplicationEnabled: z.boolean().describe('This object has set the replication clusters.'),
});

/** Upstream reads this field to know that it must reset the clusters, so it is kept true for the way back. */
export function replicationStatus(goals: readonly Goal[]): StatusPart {
  const enabled = goals.some(({ policy, declared }) => policy.key === 'replication' && declared);
  return { fields: { geoReplicationEnabled: enabled || undefined } };
}

export const inheritedReplication = (object: KubeObject): string[] =>
  memberOf(object.status, 'geoReplicationEnabled') === true ? ['replication'] : [];
