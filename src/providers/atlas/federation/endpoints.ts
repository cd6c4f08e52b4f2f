import { z } from 'zod';
import { type Context, parseBounded, path } from '../../../api/index.ts';
import { type EntriesState, OwnedEntries, plainKeys } from '../../../kit/index.ts';
import { maybe } from '../client/api.ts';
import { reportedAs } from '../client/errors.ts';
import type { ProjectClient } from '../connect.ts';
import { othersInProject } from '../sharing.ts';
import { STORAGE } from './instance.ts';
import { federationObjects, type FederationSpec, privateEndpoint } from './spec.ts';

export const ENDPOINTS_CONDITION = 'DataFederationPrivateEndpointsReady';
const LABEL = { condition: ENDPOINTS_CONDITION };

type Sharer = Context<FederationSpec, unknown, unknown, ProjectClient>;

interface Endpoint {
  readonly endpointId: string;
  readonly provider: string;
  readonly type: string;
}

export type EndpointShare = EntriesState<Endpoint, Endpoint>;

function toEndpoint({ endpointId, provider, type }: z.output<typeof privateEndpoint>): Endpoint {
  return { endpointId, provider: provider || 'AWS', type: type || 'DATA_LAKE' };
}

export const liveEndpoint = z
  .object({ endpointId: z.string(), provider: maybe(z.string()), type: maybe(z.string()) })
  .transform(toEndpoint);

/** The ids in a list that may be malformed, such as one from the last-applied annotation. */
export function endpointIdsIn(list: unknown): string[] {
  return (parseBounded(z.array(privateEndpoint), list).value ?? []).map(({ endpointId }) => endpointId);
}

const endpointsIn = (spec: FederationSpec | undefined): Endpoint[] => spec?.privateEndpoints?.map(toEndpoint) ?? [];

const listPath = ({ client }: Sharer): string => path`/groups/${client.project.id}/privateNetworkSettings/endpointIds`;

/** The list belongs to the whole project: other instances, Online Archive and people add to it too. */
export const endpointList: OwnedEntries<Sharer, string, Endpoint> = new OwnedEntries<Sharer, string, Endpoint>({
  keys: plainKeys((text) => text !== STORAGE),
  keyOf: ({ endpointId }) => endpointId,
  content: (endpoint) => endpoint,
  others: (context) =>
    othersInProject(context, federationObjects, context.client.project).map((object) => {
      return { object, entries: endpointsIn(object.spec) };
    }),
  agree: ({ own, live, claims }) => own ?? (claims().length > 0 ? live : undefined),
  refusal({ key, from, to }, context) {
    if (!from || !to) return undefined;
    const isClaimed = (): boolean => endpointList.claimedByOthers(context, new Map([[key, from]])).has(key);
    return context.applied.includes(key) && !isClaimed() ? undefined : 'Something else uses this endpoint as it is.';
  },
  // An endpoint that no instance added, such as Online Archive's, is only used.
  adopts: (id, { neighbours }) => neighbours('AtlasDataFederation').some(({ held }) => held?.applied.includes(id)),
  replaces: true,
  locks: ({ client }) => [`atlas/${client.project.id}/endpointIds`],
  read: (context) => reportedAs(LABEL, context.client.api.list({ path: listPath(context) }, liveEndpoint)),
  put: (context, endpoint) => reportedAs(LABEL, context.client.api.send('POST', { path: listPath(context) }, endpoint)),
  remove(context, { endpointId }) {
    const route = { path: listPath(context) + path`/${endpointId}`, absent: ['RESOURCE_NOT_FOUND'] };
    return reportedAs(LABEL, context.client.api.send('DELETE', route));
  },
});

export async function observeEndpoints(context: Sharer): Promise<EndpointShare> {
  const wanted = endpointsIn(context.spec);
  const isUsed = endpointList.isUsed(context, wanted);
  return isUsed ? endpointList.observe(context, wanted) : endpointList.fromNothing(context, []);
}
