import { refuse } from '../errors.ts';
import { type Call, projectOf } from '../operation.ts';
import type { Cluster, FlexCluster, Project } from '../state.ts';
import { isTenant } from './topology.ts';

/** Clusters and Flex clusters share their names, but each kind is served by its own API alone. */
export function clusterNamed(project: Project, name: string): Cluster {
  if (project.flexClusters.has(name)) {
    const detail = `Flex cluster ${name} cannot be used in the Cluster API.`;
    refuse(400, 'CANNOT_USE_FLEX_CLUSTER_IN_CLUSTER_API', detail, [name]);
  }
  return project.clusters.get(name) ?? refuseUnknown(project, name);
}

export function flexClusterNamed(project: Project, name: string): FlexCluster {
  if (project.clusters.has(name)) {
    const detail = `Cannot use non-flex cluster ${name} in the flex API.`;
    refuse(400, 'CANNOT_USE_NON_FLEX_CLUSTER_IN_FLEX_API', detail, [name]);
  }
  return project.flexClusters.get(name) ?? refuseUnknown(project, name);
}

export function dedicatedClusterOf(call: Call): Cluster {
  const cluster = clusterNamed(projectOf(call), call.param('clusterName'));
  if (isTenant(cluster.replicationSpecs)) {
    refuse(400, 'TENANT_CLUSTER_UPDATE_UNSUPPORTED', 'This resource is not available for M0 clusters.', [cluster.name]);
  }
  return cluster;
}

function refuseUnknown({ id }: Project, name: string): never {
  refuse(404, 'CLUSTER_NOT_FOUND', `No cluster named ${name} exists in group ${id}.`, [name, id]);
}
