/** Values by the path segment that sets them. The two backlog quotas are `backlogQuota/<type>`. */
export type Policies = Record<string, unknown>;

/** Actions by role. */
export type Grants = Map<string, string[]>;

export interface Tenant {
  adminRoles?: string[];
  allowedClusters: string[];
}

export interface Namespace {
  bundles: number;
  policies: Policies;
  properties: Map<string, string>;
  grants: Grants;
  /** When the broker first loaded a topic here, which creates the system topic `__change_events`. */
  usedSince?: string;
}

export interface Topic {
  /** 0 when it is not partitioned. */
  partitions: number;
  /** What a read sees. */
  policies: Policies;
  /** Whole sets of policies that were written and have not reached the broker's cache yet, oldest first. */
  policiesInTransit: Policies[];
  properties: Map<string, string>;
  grants: Grants;
  /** While true, only a forced delete works. */
  hasClients: boolean;
}

export interface SchemaVersion {
  version: number;
  type: string;
  data: string;
  properties: Record<string, string>;
}

/** Everything the broker stores. Tests read and change it directly. */
export interface PulsarState {
  clusters: Map<string, Record<string, unknown>>;
  tenants: Map<string, Tenant>;
  /** By `tenant/namespace`. */
  namespaces: Map<string, Namespace>;
  /** By `persistent://tenant/namespace/topic`. */
  topics: Map<string, Topic>;
  /** By `tenant/namespace/topic`, oldest first: the persistent and the non-persistent topic of a name share them. */
  schemas: Map<string, SchemaVersion[]>;
}

export function newNamespace(clusters: string[], bundles = 4): Namespace {
  return { bundles, policies: { replication: clusters }, properties: new Map(), grants: new Map() };
}

export function newTopic(partitions = 0): Topic {
  return {
    partitions,
    policies: {},
    policiesInTransit: [],
    properties: new Map(),
    grants: new Map(),
    hasClients: false,
  };
}

/** What a new standalone broker holds. */
export function initialState(clusterName: string): PulsarState {
  return {
    clusters: new Map([[clusterName, {}]]),
    tenants: new Map([['public', { adminRoles: [], allowedClusters: [clusterName] }]]),
    namespaces: new Map([['public/default', newNamespace([clusterName])]]),
    topics: new Map(),
    schemas: new Map(),
  };
}

/** A copy of the state as plain JSON, keyed by paths such as `namespace/shop/orders`. */
export function inventoryOf(state: PulsarState): Record<string, unknown> {
  const entries: [string, unknown][] = [];
  const addHolder = (path: string, { grants, properties, policies }: Namespace | Topic, size: object): void => {
    entries.push([path, { ...size, policies, properties: Object.fromEntries(properties) }]);
    for (const [role, actions] of grants) entries.push([`${path}/grant/${role}`, actions]);
  };
  for (const [name, cluster] of state.clusters) entries.push([`cluster/${name}`, cluster]);
  for (const [name, tenant] of state.tenants) entries.push([`tenant/${name}`, tenant]);
  for (const [name, held] of state.namespaces) addHolder(`namespace/${name}`, held, { bundles: held.bundles });
  for (const [name, topic] of state.topics) addHolder(`topic/${name}`, topic, { partitions: topic.partitions });
  for (const [name, versions] of state.schemas) entries.push([`schema/${name}`, versions]);
  return structuredClone(Object.fromEntries(entries));
}
