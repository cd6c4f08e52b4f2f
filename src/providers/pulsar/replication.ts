import { z } from 'zod';
import { Failure, sensitive, type Lookups, type Readable, type Reference } from '../../api/index.ts';
import { connectionRef, lifecyclePolicy, objectRef, typeOf } from './api-group.ts';
import { clusterNameOf, connections, endpointOf } from './connection/spec.ts';

const text = z.string().optional();

export const geoReplicationSpec = z.object({
  connectionRef: connectionRef.describe('The cluster on which the destination is registered.'),
  destinationConnectionRef: objectRef.describe('The cluster to replicate to. Its clusterName names the record.'),
  lifecyclePolicy,
  clusterParamsOverride: z
    .object({
      serviceURL: text,
      serviceSecureURL: text,
      brokerServiceURL: text,
      brokerServiceSecureURL: text,
      brokerClientTrustCertsFilePath: text,
      authentication: z.object({ authPlugin: text, authParameters: sensitive(z.string()).optional() }).optional(),
    })
    .optional()
    .describe('What the brokers use in place of the destination connection’s addresses and credentials.'),
});

export type GeoReplicationSpec = z.output<typeof geoReplicationSpec>;

export const geoReplications: Readable<GeoReplicationSpec> = {
  type: typeOf('PulsarGeoReplication'),
  spec: geoReplicationSpec,
};

interface Replicated {
  readonly connectionRef: { readonly name: string };
  readonly geoReplicationRefs?: readonly { readonly name: string }[] | undefined;
}

/** The references of any kind that has a `connectionRef` and may have `geoReplicationRefs`. */
export function references({ spec, find }: Lookups & { readonly spec: Replicated }): Reference[] {
  const viaGeo = (spec.geoReplicationRefs ?? []).flatMap(({ name }): Reference[] => {
    const destination = find(geoReplications, { name })?.spec?.destinationConnectionRef;
    const wakes = destination ? [{ kind: connections, ...destination, gates: false, blocksDeletion: false }] : [];
    return [{ kind: geoReplications, name }, ...wakes];
  });
  return [{ kind: connections, ...spec.connectionRef }, ...viaGeo];
}

/** The clusters that `geoReplicationRefs` stands for: each destination, and the local one. */
export function geoClusters({ get }: Lookups, spec: Replicated): string[] {
  return (spec.geoReplicationRefs ?? []).flatMap(({ name }) => {
    const geo = get(geoReplications, { name }).spec;
    const [local, source] = [get(connections, spec.connectionRef), get(connections, geo.connectionRef)];
    // Two connections may lead to one cluster: a superuser's for the record, and a tenant admin's for the rest.
    if (endpointOf(source.spec) !== endpointOf(local.spec) && source.spec.clusterName !== clusterNameOf(local)) {
      throw Failure.stall(
        `spec.geoReplicationRefs names ${name}, which replicates from PulsarConnection ${source.metadata.name} ` +
          `and not from ${local.metadata.name}. Name one that starts at this cluster.`,
      );
    }
    return [clusterNameOf(get(connections, geo.destinationConnectionRef)), clusterNameOf(local)];
  });
}
