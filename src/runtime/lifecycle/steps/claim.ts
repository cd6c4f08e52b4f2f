import type { Receipt } from '../../../api/observation.ts';
import { digest } from '../../../api/json.ts';
import { Problem } from '../faults.ts';
import { type LivePass, livePass } from '../pass.ts';
import type { Subject } from '../subject.ts';
import { Superseded } from '../../record/metadata-patch.ts';
import type { ObjectRecord } from '../../record/record.ts';
import { holdingFor, needsHeld, recordFor, recordOf } from './holding.ts';
import { assertUnrivalled, sameIdentity } from './rivals.ts';

/** Saves the finalizer and the record in one patch, unless the object, a rival or a parent has changed meanwhile. */
async function saveClaim(subject: Subject, pass: LivePass, record: ObjectRecord | undefined): Promise<void> {
  const { cached, manager, kind } = subject;
  const hadFinalizer = cached.hasFinalizer;
  const isNewParent = (key: string): boolean => !cached.inherited && cached.record?.parents?.includes(key) !== true;
  if (pass.parents.some((key) => isNewParent(key) && manager.cache.withKey(key)?.deleting) && !pass.blocked) {
    throw new Superseded('An object that it refers to is being deleted.');
  }
  if (record) assertUnrivalled(subject, record);
  cached.intent = record;
  manager.cache.reindex(cached);
  try {
    await subject.save(() => {
      subject.assertCurrent();
      return {
        record,
        finalizer: true,
        annotations: kind.conventions?.annotations?.(cached.object, { converged: false }),
      };
    });
  } finally {
    cached.intent = undefined;
    manager.cache.reindex(cached);
  }
  if (!cached.hasFinalizer || (record && !cached.record)) {
    subject.assertCurrent();
    const message =
      'The finalizer or the record was not stored as it was written. Does an admission webhook remove it?';
    throw new Problem('retry', message, { reason: 'KubernetesError' });
  }
  subject.receipt = undefined;
  if (!hadFinalizer) subject.announce('claimed', 'The finalizer is attached.');
}

async function tentatively({ cached }: Subject, write: () => Promise<void>): Promise<void> {
  cached.tentative = true;
  await write().finally(() => (cached.tentative = false));
}

/** Ahead of a create. */
export async function claim(subject: Subject): Promise<void> {
  const { cached, kind } = subject;
  const pass = livePass(subject);
  const context = pass.context();
  const holding = holdingFor(subject, context.name, context.client);
  const hasVanished = holding && (holding.state === 'held' || subject.confirmed || cached.settled);
  pass.beforeClaim = { record: recordOf(subject), finalizer: cached.hasFinalizer };
  const record = recordFor(subject, pass, {
    state: 'creating',
    at: new Date().toISOString(),
    id: undefined,
    vanished: holding?.id ?? holding?.vanished,
    notes: undefined,
    sent: kind.signature && digest(kind.signature.sent(context)),
    applied: [...context.applied, ...(kind.entries?.(context, undefined) ?? [])],
  });
  await tentatively(subject, () => saveClaim(subject, pass, record));
  subject.confirmed = false;
  if (!hasVanished) return;
  subject.manager.tell({ type: 'drift', object: subject.name });
  subject.announce('vanished', `${JSON.stringify(context.name)} has vanished from the provider, and is made again.`);
}

/** After a refused create. The finalizer goes too, because alone it would read as another operator's claim. */
export async function retract(subject: Subject): Promise<void> {
  const { beforeClaim } = livePass(subject);
  if (!beforeClaim) throw new TypeError('There is no claim to retract');
  await tentatively(subject, () => subject.save(() => beforeClaim));
}

/** For a resource that is ours, or may be taken, where the books do not say so yet. */
export async function adopt(subject: Subject): Promise<void> {
  const pass = livePass(subject);
  if (subject.kind.referenceOnly) return saveClaim(subject, pass, undefined);
  const { found, wanted } = pass;
  const isNew = found && !sameIdentity(subject.cached.record, wanted);
  const record = recordFor(subject, pass, { state: 'held', sent: undefined });
  // What was just seen is not the recorded resource, which stays on record if this write fails.
  if (isNew) subject.confirmed = false;
  await saveClaim(subject, pass, {
    ...record,
    id: found?.id ?? record.id,
    notes: { ...record.notes, ...found?.notes },
  });
  if (isNew)
    subject.announce('adopted', `${JSON.stringify(wanted.name)} exists already, and is now managed by this object.`);
}

/** Ahead of an update. Writes nothing unless the record must say more than it does. */
export async function claimEntries(subject: Subject): Promise<void> {
  const pass = livePass(subject);
  const context = pass.context();
  const entries = subject.kind.entries?.(context, pass.found?.state) ?? [];
  const record = recordFor(subject, pass, { applied: [...context.applied, ...entries] });
  // Once it has been changed, the resource no longer matches what the create sent.
  const outgrowsSignature = record.sent !== undefined && !subject.justCreated;
  await saveClaim(subject, pass, outgrowsSignature ? { ...record, state: 'held', sent: undefined } : record);
}

export function keepReceipt(subject: Subject, { id, notes }: Receipt): void {
  if (id === undefined && notes === undefined) return;
  subject.receipt = { id: id ?? subject.receipt?.id, notes: { ...subject.receipt?.notes, ...notes } };
}

/** After a call that the provider confirmed. It goes through whatever has happened to the object meanwhile. */
export async function recordReceipt(subject: Subject): Promise<void> {
  const { cached } = subject;
  const pass = livePass(subject);
  await subject.save(() => {
    const record = recordOf(subject);
    const becomesHeld = record?.state === 'creating' && (needsHeld(subject, pass.controls) || subject.receipt);
    return {
      record: becomesHeld ? { ...record, state: 'held', at: new Date().toISOString(), sent: undefined } : record,
      finalizer: cached.hasFinalizer,
    };
  });
  if (cached.record && !cached.gone) subject.receipt = undefined;
}
