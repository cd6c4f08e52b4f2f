import { z } from 'zod';
import { type Context, defineKind, type Observation, type Receipt } from '../../../index.ts';
import { admit } from '../admission.ts';
import { reportedAs } from '../client/errors.ts';
import { connectToProject, observeInProject, type ProjectClient, projectReferences } from '../connect.ts';
import { conventionsFor, isInherited } from '../conventions.ts';
import { atlas, type Session } from '../provider.ts';
import { type ProjectLink, projectLink } from '../references.ts';
import { keysIn } from './entry.ts';
import {
  ACTIVATING,
  ACTIVE,
  applyShare,
  describeInactive,
  inactiveEntries,
  observeShare,
  otherClaims,
  type Share,
  shareChanges,
  unexpired,
} from './share.ts';
import { accessListObjects, type AccessListSpec } from './spec.ts';

type ListContext = Context<AccessListSpec, ProjectLink, Session, ProjectClient>;

interface State {
  readonly share: Share;
  readonly inactive: ReadonlyMap<string, string>;
}

const withEntries = z.object({ entries: z.unknown() });

async function observe(context: ListContext): Promise<Observation<State>> {
  const { spec, client, applied, held } = context;
  const share = await observeShare(context, client.project, spec?.entries);
  if (spec === undefined) {
    return share.toRemove.length === 0 ? { exists: false } : { exists: true, state: { share, inactive: new Map() } };
  }

  const wanted = share.wanted.map(({ key }) => key);
  const present = [...wanted, ...applied].filter((key) => share.live.has(key));
  // When all that it had has expired, new entries are an edit, not a loss.
  const appliedKeys = new Set(applied);
  const isExpected = held === undefined ? wanted.length > 0 : wanted.some((key) => appliedKeys.has(key));
  if (present.length === 0 && isExpected) return { exists: false };

  const isApplied = share.toPut.length + share.toRemove.length === 0;
  const inactive = isApplied ? await inactiveEntries(context, client.project, share) : new Map<string, string>();
  // Only an entry that no object stands for needs adopting.
  const claimed =
    held === undefined ? otherClaims(context, client.project, share.live).flatMap(({ entries }) => entries) : [];
  const claimedKeys = new Set(claimed.map(({ key }) => key));
  return {
    exists: true,
    state: { share, inactive },
    owner: present.every((key) => claimedKeys.has(key)) ? 'us' : undefined,
    notes: isApplied && inactive.size === 0 ? ACTIVE : undefined,
    busy:
      inactive.size === 0
        ? undefined
        : { activity: 'updating', reason: 'IPAccessListPending', message: describeInactive(inactive) },
    recheckMs: share.recheckMs,
  };
}

async function apply(context: ListContext, share: Share): Promise<Receipt> {
  const reason = share.toPut.length > 0 ? 'IPAccessListFailedToCreate' : 'IPAccessListFailedToDelete';
  await reportedAs({ reason }, applyShare(context, context.client.project, share));
  return share.toPut.length > 0 ? { notes: ACTIVATING } : {};
}

export const atlasIpAccessList = defineKind({
  ...accessListObjects,
  provider: atlas,
  description: "Entries in a MongoDB Atlas project's IP access list.",
  shortNames: ['aip'],
  categories: ['atlas'],
  statusFields: z.object({ entries: z.array(z.object({ entry: z.string(), status: z.string() })).optional() }),
  conventions: conventionsFor({
    condition: 'IPAccessListReady',
    creating: 'IPAccessListPending',
    updating: 'IPAccessListPending',
    failed: { observe: 'IPAccessListFailedToGetState' },
  }),
  readsSecrets: true,
  replaceable: true,
  target: projectLink,
  validate: (context) => admit(context, 'AtlasIPAccessList: use projectIpAccessList in the AtlasProject'),
  references: (context) => projectReferences(context),
  identity: ({ metadata }) => `${metadata.namespace}/${metadata.name}`,
  connect: connectToProject,
  observe: (context: ListContext) => observeInProject(context, observe(context)),
  diff: (_context, { share }) => shareChanges('entries', share),
  entries: ({ spec }) => unexpired(spec.entries).map(({ key }) => key),
  // The Atlas operator writes no last-applied annotation on this kind.
  inheritedEntries: (object) => (isInherited(object) ? keysIn(withEntries.safeParse(object.spec).data?.entries) : []),
  create: (context) => {
    const wanted = unexpired(context.spec.entries);
    return apply(context, { wanted, live: new Map(), toPut: wanted, toRemove: [], recheckMs: undefined });
  },
  update: (context, { share }) => apply(context, share),
  delete: async (context, { share }) => {
    await apply(context, share);
  },
  status: (_context, { share, inactive }) => ({
    fields: {
      entries: share.wanted.map(({ key }) => ({
        entry: key,
        status: inactive.get(key) ?? (share.live.has(key) ? 'ACTIVE' : 'PENDING'),
      })),
    },
  }),
});
