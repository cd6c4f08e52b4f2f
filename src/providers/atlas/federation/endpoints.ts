import { z } from 'zod';
import { type Change, type Context, parseBounded, path } from '../../../index.ts';
import { isSame } from '../changes.ts';
import { maybe } from '../client/api.ts';
import { reportedAs, unless } from '../client/errors.ts';
import type { ProjectClient } from '../connect.ts';
import { othersInProject } from '../sharing.ts';
import { STORAGE } from './instance.ts';
import { federationObjects, type FederationSpec, privateEndpoint } from './spec.ts';

export const ENDPOINTS_CONDITION = 'DataFederationPrivateEndpointsReady';
const LABEL = { condition: ENDPOINTS_CONDITION };

/** The list belongs to the whole project: other instances, Online Archive and people add to it too. */
type Sharer = Context<FederationSpec, unknown, unknown, ProjectClient>;

interface Endpoint {
  readonly endpointId: string;
  readonly provider: string;
  readonly type: string;
}

/** One object's part of the list. An endpoint that must be replaced is in both `toRemove` and `toAdd`. */
export interface EndpointShare {
  readonly live: readonly Endpoint[];
  readonly toAdd: readonly Endpoint[];
  readonly toRemove: readonly Endpoint[];
  readonly changes: readonly Change[];
}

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

const listPath = ({ client }: Sharer): string => path`/groups/${client.project.id}/privateNetworkSettings/endpointIds`;

const appliedIds = ({ applied }: Sharer): string[] => applied.filter((entry) => entry !== STORAGE);

function inTurn<Result>(context: Sharer, work: () => Promise<Result>): Promise<Result> {
  return reportedAs(LABEL, context.exclusively(`atlas/${context.client.project.id}/endpointIds`, work));
}

function divide(context: Sharer, live: readonly Endpoint[]): EndpointShare {
  const wanted = new Map(
    (context.spec?.privateEndpoints ?? []).map((endpoint) => [endpoint.endpointId, toEndpoint(endpoint)]),
  );
  const current = new Map(live.map((endpoint) => [endpoint.endpointId, endpoint]));
  const applied = new Set(context.applied);
  // Looking at other objects subscribes to them, so it is done only when an endpoint is about to change.
  let claimed: Set<string> | undefined;
  const isClaimed = (id: string): boolean => {
    claimed ??= new Set(
      othersInProject(context, federationObjects, context.client.project).flatMap(({ spec, held }) =>
        spec ? endpointIdsIn(spec.privateEndpoints) : (held?.applied ?? []),
      ),
    );
    return claimed.has(id);
  };
  const isOnlyOurs = (id: string): boolean => applied.has(id) && !isClaimed(id);
  const changes = [...new Set([...wanted.keys(), ...appliedIds(context)])]
    .map((id) => ({ id, field: `privateEndpoints[${id}]`, from: current.get(id), to: wanted.get(id) }))
    .filter(({ id, from, to }) => !isSame(from, to) && (to !== undefined || isOnlyOurs(id)))
    .map(({ id, ...change }) => ({
      ...change,
      refused: change.from && change.to && !isOnlyOurs(id) ? 'Something else uses this endpoint as it is.' : undefined,
    }));
  return {
    live,
    changes,
    toAdd: changes.flatMap(({ to }) => to ?? []),
    toRemove: changes.flatMap(({ from }) => from ?? []),
  };
}

export async function observeEndpoints(context: Sharer): Promise<EndpointShare> {
  const isUsed = Boolean(context.spec?.privateEndpoints?.length) || appliedIds(context).length > 0;
  return divide(
    context,
    isUsed ? await inTurn(context, () => context.client.api.list({ path: listPath(context) }, liveEndpoint)) : [],
  );
}

/** The wanted endpoints that an object added or is about to. One that was there before, such as Online Archive's, is only used. */
export function ownEndpoints(context: Sharer, { toAdd }: EndpointShare): string[] {
  const added = new Set([
    ...context.applied,
    ...toAdd.map(({ endpointId }) => endpointId),
    ...context.neighbours('AtlasDataFederation').flatMap(({ held }) => held?.applied ?? []),
  ]);
  return endpointIdsIn(context.spec?.privateEndpoints).filter((id) => added.has(id));
}

export function removeEndpoints(context: Sharer, { live }: EndpointShare): Promise<void> {
  return inTurn(context, async () => {
    for (const { endpointId } of divide(context, live).toRemove) {
      const route = { path: listPath(context) + path`/${endpointId}` };
      await unless(['RESOURCE_NOT_FOUND'], context.client.api.send('DELETE', route));
    }
  });
}

export function addEndpoints(context: Sharer, { toAdd }: EndpointShare): Promise<void> {
  return inTurn(context, async () => {
    for (const endpoint of toAdd) await context.client.api.send('POST', { path: listPath(context) }, endpoint);
  });
}
