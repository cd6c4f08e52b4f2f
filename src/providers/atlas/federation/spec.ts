import { z } from 'zod';
import { immutable, type Readable } from '../../../api/index.ts';
import { atMost, LIMITS } from '../limits.ts';
import { atlasType, namespacedRef } from '../references.ts';

const text = z.string().optional();
const flag = z.boolean().optional();
const texts = z.array(z.string()).optional();

const dataSource = z.object({
  storeName: text,
  database: text,
  databaseRegex: text,
  collection: text,
  collectionRegex: text,
  path: text,
  urls: texts,
  allowInsecure: flag,
  defaultFormat: text,
  provenanceFieldName: text,
});

const database = z.object({
  name: text,
  maxWildcardCollections: z.int().optional(),
  collections: z.array(z.object({ name: text, dataSources: z.array(dataSource).optional() })).optional(),
  views: z.array(z.object({ name: text, source: text, pipeline: text })).optional(),
});

const store = z.object({
  name: text,
  provider: text.describe('s3, atlas, http and so on.'),
  region: text,
  bucket: text,
  prefix: text,
  delimiter: text,
  public: flag,
  includeTags: flag,
  additionalStorageClasses: texts,
  clusterName: text,
  readConcern: z.object({ level: text }).optional(),
  readPreference: z
    .object({
      mode: text,
      maxStalenessSeconds: z.int().optional(),
      tagSets: z.array(z.array(z.object({ name: text, value: text }))).optional(),
    })
    .optional(),
});

export const storage = z.object({ stores: z.array(store).optional(), databases: z.array(database).optional() });

export const privateEndpoint = z.object({
  endpointId: z.string().optional().pipe(z.string().min(1)),
  provider: text.describe('AWS by default.'),
  type: text.describe('DATA_LAKE by default.'),
});

export const federationTarget = z.object({
  projectRef: namespacedRef.extend({ name: z.string().min(1) }).describe('The AtlasProject that this belongs to.'),
  name: immutable(z.string().min(1)).describe("The instance's name in Atlas."),
});

const federationSpec = federationTarget.extend({
  cloudProviderConfig: z
    .object({
      aws: z.object({ roleId: text, testS3Bucket: text }).optional(),
      azure: z.object({ roleId: z.string() }).optional(),
      gcp: z.object({ roleId: z.string() }).optional(),
    })
    .optional()
    .describe('The roles through which Atlas reads the stores.'),
  dataProcessRegion: z
    .object({ cloudProvider: text, region: text })
    .optional()
    .describe('Where queries run. It changes the host names.'),
  storage: storage.optional().describe('The data stores, and the databases that are mapped onto them.'),
  privateEndpoints: atMost(LIMITS.privateEndpoints, z.array(privateEndpoint))
    .optional()
    .describe('Atlas keeps one list of these for the whole project.'),
});

export type FederationSpec = z.output<typeof federationSpec>;
export type FederationTarget = z.output<typeof federationTarget>;

export const federationObjects: Readable<FederationSpec> = {
  type: atlasType('AtlasDataFederation', 'atlasdatafederations'),
  spec: federationSpec,
};
