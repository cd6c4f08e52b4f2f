import type { ResourceType } from './types.ts';

/** Secrets, as the type of a kind's `outputs`. */
export const secrets: ResourceType = { group: '', version: 'v1', kind: 'Secret', plural: 'secrets' };

export const events: ResourceType = { group: '', version: 'v1', kind: 'Event', plural: 'events' };

export const namespaces: ResourceType = { group: '', version: 'v1', kind: 'Namespace', plural: 'namespaces' };

export const leases: ResourceType = { group: 'coordination.k8s.io', version: 'v1', kind: 'Lease', plural: 'leases' };

export const customResourceDefinitions: ResourceType = {
  group: 'apiextensions.k8s.io',
  version: 'v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
};

export function apiVersionOf({ group, version }: ResourceType): string {
  return group === '' ? version : `${group}/${version}`;
}

/** The name kubectl and RBAC know a type by, which is also the name of its CRD. */
export function qualifiedName({ group, plural }: ResourceType): string {
  return group === '' ? plural : `${plural}.${group}`;
}
