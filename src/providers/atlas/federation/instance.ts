import { z } from 'zod';
import { type Change, changedFields, path } from '../../../api/index.ts';
import { asSet } from '../../../kit/index.ts';
import { isSame, touches } from '../changes.ts';
import { type Api, many, maybe, type Route } from '../client/api.ts';
import { unless } from '../client/errors.ts';
import { LIMITS } from '../limits.ts';
import { type FederationSpec, storage } from './spec.ts';

/** No field of a spec lies deeper. What a reply holds below this is left as it is, for the schema to drop. */
const MAX_DEPTH = 16;

/** Drops what means "nothing": null, false, zero, and empty text, lists and objects. */
function withoutBlanks(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return value || undefined;
  if (Array.isArray(value)) {
    // An empty item can be meant: as a tag set, it matches any server.
    return value.length === 0
      ? undefined
      : value.map((item) => withoutBlanks(item, depth + 1) ?? (Array.isArray(item) ? [] : {}));
  }
  const fields = Object.entries(value)
    .map(([name, inner]) => [name, withoutBlanks(inner, depth + 1)] as const)
    .filter(([, inner]) => inner !== undefined);
  return fields.length === 0 ? undefined : Object.fromEntries(fields);
}

const text = maybe(z.string());

export const liveInstance = z.object({
  name: z.string(),
  state: text,
  hostnames: many(z.string(), LIMITS.addresses),
  cloudProviderConfig: maybe(
    z.object({
      aws: maybe(z.object({ roleId: text, externalId: text, iamAssumedRoleARN: text, iamUserARN: text })),
      azure: maybe(z.object({ roleId: text, atlasAppId: text, servicePrincipalId: text, tenantId: text })),
      gcp: maybe(z.object({ roleId: text, gcpServiceAccount: text })),
    }),
  ),
  dataProcessRegion: maybe(z.object({ cloudProvider: text, region: text })),
  storage: z.preprocess((value) => withoutBlanks(value) ?? {}, storage).default({}),
});

export type Instance = z.output<typeof liveInstance>;
type Storage = z.output<typeof storage>;

/** Among the applied entries once the spec has had storage. Until then, storage that was set up in Atlas stays. */
export const STORAGE = 'spec.storage';

export const NO_INSTANCE = 'DATA_FEDERATION_TENANT_NOT_FOUND_FOR_NAME';

export function instanceRoute(projectId: string, name?: string): Route {
  return { path: path`/groups/${projectId}/dataFederation` + (name === undefined ? '' : path`/${name}`) };
}

export async function readInstance(api: Api, projectId: string, name: string): Promise<Instance | undefined> {
  const instance = await unless([NO_INSTANCE], api.get(instanceRoute(projectId, name), liveInstance));
  return instance?.state === 'DELETED' ? undefined : instance;
}

/** This list is a bare array, without pages. */
export async function listInstances(api: Api, projectId: string): Promise<Instance[]> {
  return (await api.get(instanceRoute(projectId), z.array(liveInstance))).filter(({ state }) => state !== 'DELETED');
}

/** In one order, and without the values that Atlas may fill in by itself. */
function comparable({ stores = [], databases = [] }: Storage): { stores: unknown[]; databases: unknown[] } {
  const set = (items: readonly unknown[] = []): unknown[] => asSet(items.map((item) => withoutBlanks(item)));
  const unlessDefault = <Value>(value: Value, standard: Value): Value | undefined =>
    isSame(value, standard) ? undefined : value;
  return {
    stores: set(
      stores.map((store) => ({
        ...store,
        delimiter: unlessDefault(store.delimiter, '/'),
        additionalStorageClasses: set(store.additionalStorageClasses),
      })),
    ),
    databases: set(
      databases.map((database) => ({
        ...database,
        maxWildcardCollections: unlessDefault(database.maxWildcardCollections, 100),
        views: set(database.views),
        collections: set(
          database.collections?.map(({ name, dataSources }) => ({ name, dataSources: set(dataSources) })),
        ),
      })),
    ),
  };
}

function rolesIn({ cloudProviderConfig: config }: Instance | FederationSpec): Record<string, string | undefined> {
  return {
    'aws.roleId': config?.aws?.roleId || undefined,
    'azure.roleId': config?.azure?.roleId || undefined,
    'gcp.roleId': config?.gcp?.roleId || undefined,
  };
}

function regionIn({ dataProcessRegion }: Instance | FederationSpec): object | undefined {
  return dataProcessRegion?.region
    ? { cloudProvider: dataProcessRegion.cloudProvider || 'AWS', region: dataProcessRegion.region }
    : undefined;
}

/** `testS3Bucket` is not compared, since Atlas never returns it. A role or a region cannot be unset through the API. */
export function instanceChanges(spec: FederationSpec, live: Instance, applied: readonly string[] = []): Change[] {
  const governsStorage = spec.storage !== undefined || applied.includes(STORAGE);
  return [
    ...changedFields(rolesIn(live), rolesIn(spec), 'cloudProviderConfig.'),
    ...changedFields({ dataProcessRegion: regionIn(live) }, { dataProcessRegion: regionIn(spec) }),
    ...(governsStorage ? changedFields(comparable(live.storage), comparable(spec.storage ?? {}), 'storage.') : []),
  ];
}

/** All of the spec, or only the blocks that these changes are in. */
export function instanceBody(spec: FederationSpec, changes?: readonly Change[]): object {
  const { stores = [], databases = [] } = spec.storage ?? {};
  const blocks = {
    cloudProviderConfig: withoutBlanks(spec.cloudProviderConfig),
    dataProcessRegion: regionIn(spec),
    storage: { stores: withoutBlanks(stores) ?? [], databases: withoutBlanks(databases) ?? [] },
  };
  return {
    name: spec.name,
    ...Object.fromEntries(Object.entries(blocks).filter(([block]) => !changes || touches(changes, block))),
  };
}
