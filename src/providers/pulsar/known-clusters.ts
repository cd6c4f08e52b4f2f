/** The clusters that a broker knows, for tenants that name none. A connection's probe keeps the list fresh. */
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { ClientContext, Lookups } from '../../api/index.ts';
import type { Admin } from './connection/admin.ts';
import { asSet } from './names.ts';
import type { Session } from './provider.ts';
import { geoReplications } from './replication.ts';

type Asker = ClientContext<unknown, Session, Admin>;

/** A geo-replication adds a cluster or removes one, so any change to one is worth a look. */
function wakeOnGeoReplications({ list }: Lookups): void {
  try {
    list(geoReplications);
  } catch {
    // This operator does not run that kind, or may not list it. The next resync finds the change.
  }
}

/** The list that the connection's probe left serves, unless an update would follow from it. */
export async function everyCluster(context: Asker, allowedNow?: readonly string[]): Promise<readonly string[]> {
  const { client, session } = context;
  wakeOnGeoReplications(context);
  const known = session.clusters.get(client.endpoint);
  if (known && (allowedNow === undefined || isDeepStrictEqual(known, allowedNow))) return known;
  const listed = asSet((await client.read('list the clusters', '/clusters', z.array(z.string()))) ?? []);
  session.clusters.set(client.endpoint, listed);
  return listed;
}
