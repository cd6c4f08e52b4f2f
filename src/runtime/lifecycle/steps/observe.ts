import type { Cause, Finding } from '../../../../machines/lifecycle.types.ts';
import type { Busy, Change, Present } from '../../../api/observation.ts';
import { isReady } from '../../cache/cached-object.ts';
import { HIDDEN } from '../../redact.ts';
import { digest, sameJson } from '../../../api/json.ts';
import { Problem } from '../faults.ts';
import { type AnySpecContext, type LivePass, livePass } from '../pass.ts';
import type { Subject } from '../subject.ts';
import { describeLocation, type ResourceClaim, RECORD } from '../../record/record.ts';
import { marksAt } from '../../schema.ts';
import {
  adoptionOf,
  fieldsIn,
  holdingFor,
  mayNotShowYet,
  needsHeld,
  ownershipOf,
  relationOf,
  wasManagedBefore,
  withoutGhost,
} from './holding.ts';
import { sameIdentity } from './rivals.ts';

/** The same changes are sent this often in a row before the object backs off. */
const MAX_SAME_UPDATES = 2;
/** So are any changes, since one may undo another. */
const MAX_UPDATES = 20;
/** Once may be a resource that was removed at once. */
const MAX_UNSEEN_CREATES = 2;

/** Reads the resource, and tells the chart what it found. */
export async function observe(subject: Subject): Promise<Finding> {
  const pass = livePass(subject);
  const context = pass.context();
  const holding = holdingFor(subject, context.name, context.client);
  const settling = mayNotShowYet(subject, holding);
  pass.askedAt = performance.now();
  const observation = withoutGhost(await subject.kind.observe(context), holding, settling);
  const moved = holding && relationOf(subject, holding, context.name, context.client) === 'moved' ? holding : undefined;
  pass.found = observation.exists ? observation : undefined;
  pass.changes = observation.exists ? diffOf(subject, context, observation.state) : [];
  subject.changes = pass.changes.map((change) => fitToShow(subject, change));
  if (observation.exists) subject.unseenCreates = 0;
  if (observation.exists) return whenPresent(subject, pass, context, observation, holding, moved);

  subject.sentUpdate = undefined;
  if (pass.controls.watchOnly) return { exists: false, watchedDrift: watched('The resource does not exist') };
  if (moved) return { exists: false, foreign: movedAway(moved, pass) };
  if (!settling && subject.unseenCreates >= MAX_UNSEEN_CREATES) {
    const message =
      'The provider accepts the create, and the resource never shows under this name. No more is sent, since each may ' +
      'have made one. Check the name and the right to read it, then edit the object or set stateward.dev/reconcile-at.';
    throw new Problem('stall', message, { reason: 'NotConverging' });
  }
  const wasThere = (holding !== undefined || wasManagedBefore(subject)) && isReady(subject.kind, subject.cached.object);
  const isLost = !pass.controls.recreate && (holding?.state === 'held' || wasThere);
  return {
    exists: false,
    unrecorded: isLost && holding?.state !== 'held',
    settling,
    lapsed: observation.lapsed && {
      reason: 'Lapsed',
      ownReason: observation.lapsed.reason,
      message: observation.lapsed.message,
    },
    lost: isLost ? lost : undefined,
    blocked:
      pass.blocked ?? (observation.blocked ? { reason: 'DependencyMissing', message: observation.blocked } : undefined),
  };
}

function whenPresent(
  subject: Subject,
  pass: LivePass,
  context: AnySpecContext,
  found: Present<unknown>,
  holding: ResourceClaim | undefined,
  moved: ResourceClaim | undefined,
): Finding {
  const { kind, cached } = subject;
  const { controls, changes = [] } = pass;
  const publish = (): void => {
    subject.published = kind.status?.(context, found.state, changes);
    subject.recheckMs = found.recheckMs;
  };
  if (controls.watchOnly) {
    publish();
    const drift = changes.length > 0 ? watched(`The resource differs in ${fieldsIn(changes)}`) : undefined;
    return { exists: true, watchOnly: true, watchedDrift: drift };
  }
  // An adopt annotation may be left over from long ago, so it never lets a namesake elsewhere be overwritten.
  const mayBeTheSame = changes.length === 0 && (controls.adopt || adoptionOf(subject) !== 'explicit');
  if (moved && found.owner !== 'us' && !mayBeTheSame) {
    return { exists: true, foreign: movedAway(moved, pass) };
  }
  const ownership = ownershipOf(subject, controls, holding, found, changes);
  if (typeof ownership === 'object') return { exists: true, foreign: ownership.foreign };
  const refused = refusalIn(changes);
  if (refused && ownership === 'adoptable') return { exists: true, refused };

  publish();
  if (holding) subject.confirmed = true;
  const { record } = cached;
  const isRecorded =
    kind.referenceOnly ||
    (record !== undefined &&
      sameIdentity(record, pass.wanted) &&
      (record.state === 'held' || !needsHeld(subject, controls)) &&
      (found.id === undefined || found.id === record.id));
  const { busy } = found;
  if (busy && subject.sentUpdate) subject.sentUpdate.at = undefined;
  return {
    exists: true,
    unrecorded: !isRecorded || !cached.hasFinalizer,
    provisioning: busy?.activity === 'creating' ? busyCause('Creating', busy) : undefined,
    busy: busy && busyCause('Updating', busy),
    refused,
    differs: changes.length > 0,
    ...(changes.length > 0 && !busy && !refused && afterUpdate(subject, pass)),
  };
}

/** Whether these changes were sent already: too recently to show, or too often to be worth sending again now. */
function afterUpdate(
  subject: Subject,
  { changes = [], askedAt = 0 }: LivePass,
): Pick<Finding, 'settling' | 'unyielding'> {
  const sent = subject.sentUpdate;
  if (!sent) return {};
  const digests = changes.map(digestOfChange);
  const isSame = sameJson(digests, sent.digests);
  const wasSent = sent.partial ? isSame : digests.every((each) => sent.digests.includes(each));
  if (wasSent && sent.at !== undefined && askedAt < sent.at + subject.settleMs) return { settling: true };
  if ((!isSame || sent.times < MAX_SAME_UPDATES) && subject.updates < MAX_UPDATES) return {};
  subject.updates = 0;
  subject.sentUpdate = undefined;
  const message = `The provider accepts the update, and the resource still differs in ${fieldsIn(changes)}.`;
  return { unyielding: { reason: 'NotConverging', message, failed: 'update' } };
}

export const digestOfChange = ({ field, to }: Change): string => digest([field, to]);

/** The kind's diff, with changes to immutable fields refused. */
function diffOf({ kind }: Subject, context: AnySpecContext, state: unknown): Change[] {
  return kind.diff(context, state).map((change) => {
    const { immutable, sensitive = change.sensitive } = marksAt(kind.spec, change.field);
    const values = sensitive ? '' : ` from ${JSON.stringify(change.from)} to ${JSON.stringify(change.to)}`;
    const refusal = immutable && `It cannot change${values} without destroying the resource`;
    return { ...change, sensitive, refused: change.refused ?? refusal };
  });
}

function fitToShow(subject: Subject, { field, from, to, refused, sensitive }: Change): Change {
  const shown = (value: unknown): unknown => {
    if (sensitive) return HIDDEN;
    if (value === undefined) return undefined;
    return JSON.parse(JSON.stringify(value), (_key, item: unknown) =>
      typeof item === 'string' ? subject.clean(item) : item,
    );
  };
  return { field, from: shown(from), to: shown(to), refused: refused && subject.clean(refused) };
}

function refusalIn(changes: readonly Change[]): Cause | undefined {
  const reasons = changes.flatMap(({ field, refused }) =>
    refused ? [`spec.${field.replace(/^spec\./, '')}: ${refused.replace(/\.?$/, '.')}`] : [],
  );
  if (reasons.length === 0) return undefined;
  return { reason: 'ImmutableField', message: `${reasons.join(' ')} Nothing was changed; revert the edit to go on.` };
}

export const busyCause = (reason: string, busy: Busy): Cause => ({
  reason,
  ownReason: busy.reason,
  message: busy.message,
});

const watched = (finding: string): Cause => ({
  reason: 'Drifted',
  message: `${finding}. Nothing is changed while stateward.dev/management is observe.`,
});

const lost: Cause = {
  reason: 'ResourceLost',
  message:
    'The resource has vanished from the provider, and making a new one would hide the loss. Restore it, or annotate ' +
    'this object with stateward.dev/on-missing=recreate.',
};

function movedAway(record: ResourceClaim, { wanted }: LivePass): Cause {
  const where = `, and its connection now leads to ${describeLocation(wanted)}`;
  const message =
    `This object holds a resource at ${describeLocation(record)}${where}. Restore the address, or, to give that resource up ` +
    `and manage the one of this name there, remove the annotation ${RECORD}.`;
  return { reason: 'EndpointChanged', message };
}
