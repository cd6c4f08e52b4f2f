import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { parseBody, refuse, refuseAttribute } from './errors.ts';
import { cloud, newHostLabel, objectId, regionName } from './fields.ts';
import { type Call, type Operation, projectOf } from './operation.ts';
import type { Federation, Project } from './state.ts';

const text = z.string().optional();
const texts = z.array(z.string()).optional();
const off = z.boolean().default(false);
const named = { name: z.string() };
const bucket = { ...named, bucket: text, delimiter: text, prefix: text, region: text, public: off };

// No recording shows a federation with storage. These are the defaults that the API's documentation gives.
const store = z.discriminatedUnion('provider', [
  z.strictObject({ ...bucket, provider: z.literal('s3'), additionalStorageClasses: texts, includeTags: off }),
  z.strictObject({ ...bucket, provider: z.literal('gcs'), replacementDelimiter: text }),
  z.strictObject({ ...named, provider: z.literal('http'), allowInsecure: off, defaultFormat: text, urls: texts }),
  z.looseObject({ ...named, provider: z.enum(['atlas', 'azure', 'dls:aws', 'dls:azure', 'dls:gcp']) }),
]);
const dataSource = z.strictObject({
  storeName: z.string(),
  allowInsecure: off,
  collection: text,
  collectionRegex: text,
  database: text,
  databaseRegex: text,
  datasetName: text,
  datasetPrefix: text,
  defaultFormat: text,
  path: text,
  provenanceFieldName: text,
  trimLevel: z.int().optional(),
  urls: texts,
});
const database = z.strictObject({
  ...named,
  maxWildcardCollections: z.int().min(1).max(1000).default(100),
  collections: z.array(z.strictObject({ ...named, dataSources: z.array(dataSource).default([]) })).default([]),
  views: z.array(z.strictObject({ ...named, pipeline: text, source: text })).default([]),
});
const role = z.strictObject({ roleId: objectId });
const federationBody = z.strictObject({
  name: z.string().min(1),
  cloudProviderConfig: z
    .strictObject({ aws: role.extend({ testS3Bucket: z.string() }), azure: role, gcp: role })
    .partial()
    .optional(),
  dataProcessRegion: z.strictObject({ cloudProvider: cloud, region: regionName }).nullish(),
  storage: z.strictObject({ stores: z.array(store).nullish(), databases: z.array(database).nullish() }).optional(),
});
type Change = Partial<z.infer<typeof federationBody>>;

/** What Atlas adds to each cloud's role. The test bucket is write-only. */
function describeRoles({ aws, azure, gcp }: NonNullable<Change['cloudProviderConfig']>) {
  return {
    ...(aws && {
      aws: {
        externalId: randomUUID(),
        iamAssumedRoleARN: `arn:aws:iam::111111111111:role/atlas-${aws.roleId}`,
        iamUserARN: 'arn:aws:iam::222222222222:root',
        roleId: aws.roleId,
      },
    }),
    ...(azure && {
      azure: { ...azure, atlasAppId: randomUUID(), servicePrincipalId: randomUUID(), tenantId: randomUUID() },
    }),
    ...(gcp && { gcp: { ...gcp, gcpServiceAccount: `atlas-${gcp.roleId}@gserviceaccount.example` } }),
  };
}

function checkStorage({ stores, databases }: NonNullable<Change['storage']>): void {
  const sources = (databases ?? []).flatMap(({ collections }) => collections).flatMap(({ dataSources }) => dataSources);
  const stray = sources.find(({ storeName }) => !stores?.some(({ name }) => name === storeName));
  if (stray) {
    const detail = `Invalid storage configuration: there is no store named ${stray.storeName}.`;
    refuse(400, 'DATA_FEDERATION_STORAGE_CONFIG_INVALID', detail, [stray.storeName]);
  }
}

function apply(federation: Federation, { cloudProviderConfig, dataProcessRegion, storage }: Change): void {
  if (storage) {
    checkStorage(storage);
    const { stores, databases } = storage;
    federation.storage = { stores: stores?.length ? stores : null, databases: databases?.length ? databases : null };
  }
  if (cloudProviderConfig) federation.cloudProviderConfig = describeRoles(cloudProviderConfig);
  if (dataProcessRegion !== undefined) federation.dataProcessRegion = dataProcessRegion;
  const region = federation.dataProcessRegion ? `.${federation.dataProcessRegion.region.replaceAll('_', '-')}` : '';
  federation.hostnames = [`${federation.name}-${federation.hostLabel}${region}.a.query.mongodb.example`.toLowerCase()];
}

function create(call: Call, project: Project): Federation {
  const body = parseBody(federationBody, call.body);
  const { name } = body;
  if (project.federations.has(name)) {
    const detail = `A Data Federation tenant named ${name} already exists in this project.`;
    refuse(409, 'DATA_FEDERATION_TENANT_NAME_ALREADY_EXISTS', detail, [name]);
  }
  const federation: Federation = {
    name,
    state: 'ACTIVE',
    dataProcessRegion: null,
    hostnames: [],
    storage: { stores: null, databases: null },
    hostLabel: newHostLabel(),
  };
  apply(federation, body);
  project.federations.set(name, federation);
  return federation;
}

function update(call: Call, project: Project): Federation {
  if (!/^(true|false)$/.test(call.query.get('skipRoleValidation') ?? '')) {
    const parameter = 'skipRoleValidation';
    refuse(400, 'MISSING_QUERY_PARAMETER', `The query parameter ${parameter} must be true or false.`, [parameter]);
  }
  const federation = federationOf(call, project);
  const change = parseBody(federationBody.partial(), call.body);
  if ((change.name ?? federation.name) !== federation.name) refuseAttribute('name', 'it cannot be changed');
  apply(federation, change);
  return federation;
}

function federationOf({ param }: Call, { id, federations }: Project): Federation {
  const name = param('tenantName');
  const detail = `Data Federation tenant for project ${id} and name ${name} not found.`;
  return federations.get(name) ?? refuse(404, 'DATA_FEDERATION_TENANT_NOT_FOUND_FOR_NAME', detail, [id, name]);
}

function show({ id }: Project, { hostLabel: _hostLabel, ...federation }: Federation) {
  return { ...federation, groupId: id, privateEndpointHostnames: [] };
}

function answerWith(find: (call: Call, project: Project) => Federation): Operation['handle'] {
  return (call) => {
    const project = projectOf(call);
    return { status: 200, body: show(project, find(call, project)) };
  };
}

const FEDERATIONS = '/groups/{groupId}/dataFederation';
const FEDERATION = `${FEDERATIONS}/{tenantName}`;

export const federationOperations: Operation[] = [
  {
    method: 'GET',
    path: FEDERATIONS,
    handle(call) {
      const project = projectOf(call);
      return { status: 200, body: [...project.federations.values()].map((federation) => show(project, federation)) };
    },
  },
  { method: 'POST', path: FEDERATIONS, handle: answerWith(create) },
  { method: 'GET', path: FEDERATION, handle: answerWith(federationOf) },
  { method: 'PATCH', path: FEDERATION, handle: answerWith(update) },
  {
    method: 'DELETE',
    path: FEDERATION,
    handle(call) {
      const project = projectOf(call);
      project.federations.delete(federationOf(call, project).name);
      return { status: 202, body: {} };
    },
  },
];
