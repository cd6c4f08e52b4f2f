import type { Remains } from '../../../../machines/lifecycle.types.ts';
import type { Connection } from '../../../api/context.ts';
import type { Present } from '../../../api/observation.ts';
import type { ParsedTarget } from '../../cache/cached-object.ts';
import { sameJson } from '../../../api/json.ts';
import { baseContext, fullContext } from '../kind-context.ts';
import { invalidSpec, Problem } from '../faults.ts';
import { type AnyContext, deletionPass } from '../pass.ts';
import { annotationOf } from '../../record/annotations.ts';
import type { Subject } from '../subject.ts';
import { Superseded } from '../../record/metadata-patch.ts';
import { describeLocation, type ResourceClaim, sameLocation } from '../../record/record.ts';
import { marksAt } from '../../schema.ts';
import { mayNotShowYet, ownershipOf, recordOf, wasManagedBefore, withoutGhost } from './holding.ts';
import { mutating } from './mutate.ts';
import { busyCause } from './observe.ts';
import { successionOf } from './rivals.ts';

/**
 * Connects to where a resource is: by the spec as it is now, which may name better credentials, by the recorded
 * target, or with the client last used. Credentials go only where `connect` sends them, never where the record says.
 */
async function reach(subject: Subject, holding: ResourceClaim | undefined): Promise<AnyContext> {
  const { cached, kind, lastClient } = subject;
  const targets: ParsedTarget[] = [];
  for (const parsedTarget of [cached.parsedTarget, holding && cached.parseTarget(holding.target)]) {
    const fits = parsedTarget?.valid && (!holding || parsedTarget.value.name === holding.name);
    if (fits && !targets.some((other) => sameJson(other, parsedTarget.value))) targets.push(parsedTarget.value);
  }
  const [first] = targets;
  if (!first)
    throw invalidSpec(
      cached.parsedTarget.valid ? 'It does not say which resource this is' : cached.parsedTarget.problem,
    );
  const contextOf = (parsedTarget: ParsedTarget, client: Connection): AnyContext =>
    fullContext(subject, { parsedTarget, client, holding, spec: undefined });
  const leadsThere = (client: Connection): boolean => !holding || sameLocation(client, holding);
  let elsewhere: AnyContext | undefined;
  let failure: unknown;
  for (const parsedTarget of targets) {
    try {
      const client = await kind.connect(baseContext(subject, parsedTarget.target, holding, true));
      if (leadsThere(client)) return contextOf(parsedTarget, (subject.lastClient = client));
      elsewhere = contextOf(parsedTarget, client);
    } catch (error) {
      failure ??= error;
    }
  }
  if (elsewhere) return elsewhere;
  if (lastClient && leadsThere(lastClient)) return contextOf(first, lastClient);
  throw failure;
}

const isUprooted = (holding: ResourceClaim | undefined, { client }: AnyContext): boolean =>
  holding?.endpoint === client.endpoint && holding.scope !== client.scope && client.formerScopeGone === true;

function unreachable(holding: ResourceClaim, { client }: AnyContext): Problem {
  const message = `This object holds a resource at ${describeLocation(holding)}, and its connection now leads to ${describeLocation(client)}. Restore the address.`;
  return new Problem('wait', message, { reason: 'EndpointChanged' });
}

const notOurs = (name: string): string => `${JSON.stringify(name)} is not this object's, so it was left alone.`;

/** Whether the resource is ours, or a live pass would take it. What deletion reads is too little for a diff. */
async function mayDelete(subject: Subject, { client, name }: AnyContext, found: Present<unknown>): Promise<boolean> {
  const { kind, cached } = subject;
  const holding = recordOf(subject);
  const ownership = ownershipOf(subject, deletionPass(subject).controls, holding, found, undefined);
  if (ownership !== 'adoptable') return ownership === 'ours';
  if (wasManagedBefore(subject)) return true;

  const { spec, parsedTarget } = cached;
  if (!spec.valid) throw invalidSpec(spec.problem);
  if (!parsedTarget.valid) throw invalidSpec(parsedTarget.problem);
  // A spec that names another resource says nothing about this one.
  if (parsedTarget.value.name !== name) return false;
  const context = fullContext(subject, { parsedTarget: parsedTarget.value, client, holding, spec: spec.value });
  const askedAt = performance.now();
  const live = await kind.observe(context);
  if (!live.exists) {
    // A read lags, or only a part is left, such as a key's policies. The settle time tells which.
    if (askedAt >= (subject.remainsSeenAt ??= askedAt) + subject.settleMs) return true;
    throw new Problem('wait', `${JSON.stringify(name)} shows in some reads and not in others.`, { reason: 'Deciding' });
  }
  if (typeof live.owner === 'object') return false;
  return !kind.diff(context, live.state).some(({ field, refused }) => refused ?? marksAt(kind.spec, field).immutable);
}

/** Reads what is left of the resource. An object with no record adopts it first, without writing one. */
export async function locate(subject: Subject): Promise<Remains> {
  const { kind } = subject;
  const pass = deletionPass(subject);
  const { controls, abandoned = false } = pass;
  const record = recordOf(subject);
  const context = await reach(subject, record);
  if (isUprooted(record, context)) return { exists: false };
  if (!record || !sameLocation(record, context.client)) {
    const { successor, unsure } = successionOf(subject, identityIn(context));
    if (successor) return { exists: true, keep: { reason: 'HandedOver', message: `It stays for ${successor.key}.` } };
    if (unsure) return { exists: true, held: unsure };
  }
  const settling = subject.deleteEndedAt === undefined && mayNotShowYet(subject, record);
  const askedAt = performance.now();
  const found = withoutGhost(await kind.observe(context), record, settling);
  if (record && !sameLocation(record, context.client) && !(found.exists && found.owner === 'us')) {
    throw unreachable(record, context);
  }
  if (!found.exists) return { exists: false, settling };
  if ((abandoned && found.owner !== 'us') || !(await mayDelete(subject, context, found))) {
    if (settling && !found.owner) return { exists: false, settling };
    return { exists: true, keep: { reason: 'NotOurs', message: notOurs(context.name) } };
  }
  if (found.busy?.activity === 'deleting') return { exists: true, busy: busyCause('Deleting', found.busy) };

  const objection = await kind.objection?.(context, found.state, { forced: controls.forced, abandoned });
  if (objection) {
    const cause = { reason: 'DeletionRefused', ownReason: objection.reason, message: objection.message };
    return objection.verdict === 'hold' ? { exists: true, held: cause } : { exists: true, keep: cause };
  }
  pass.located = { context, state: found.state };
  if (subject.deleteEndedAt === undefined) return { exists: true };
  if (askedAt < subject.deleteEndedAt + subject.settleMs) return { exists: true, settling: true };
  subject.deleteEndedAt = undefined;
  const message = 'The provider accepted the deletion, and the resource is still there.';
  return { exists: true, unyielding: { reason: 'NotConverging', message, failed: 'delete' } };
}

const identityIn = ({ client: { endpoint, scope }, name, target }: AnyContext): Parameters<typeof successionOf>[1] => ({
  endpoint,
  scope,
  name,
  target,
});

function destroy(subject: Subject, context: AnyContext, state: unknown): Promise<void> {
  // The call may wait at the gate, and a successor that appears meanwhile still gets the resource.
  const stillWanted = (): void => {
    const { successor, unsure } = successionOf(subject, identityIn(context));
    if (successor || unsure) throw new Superseded('Another object may claim the resource.');
  };
  return mutating(subject, () => subject.kind.delete(context, state), { stillWanted });
}

export async function remove(subject: Subject): Promise<void> {
  const { located } = deletionPass(subject);
  if (!located) throw new TypeError('There is no resource to delete');
  await destroy(subject, located.context, located.state);
  subject.deleteEndedAt = performance.now();
}

/** Deletes what the object held before a rename, and strikes each from the record once it is gone. */
export async function retire(subject: Subject): Promise<void> {
  const { cached } = subject;
  for (const former of cached.record?.former ?? []) {
    const { successor, unsure } = successionOf(subject, former);
    if (annotationOf(cached.object, 'deletion-policy') !== 'keep' && !successor) {
      const obstacle = subject.pass?.controls.held ?? unsure;
      if (obstacle) {
        const message = `${JSON.stringify(former.name)}, which this object held before, is not deleted yet. ${obstacle.message}`;
        throw new Problem('wait', message, { reason: obstacle.reason });
      }
      await retireOne(subject, former);
    }
    await subject.save(() => {
      const record = recordOf(subject);
      const left = record?.former?.filter((each) => !sameJson(each, former));
      return { record: record && { ...record, former: left }, finalizer: cached.hasFinalizer };
    });
  }
}

async function retireOne(subject: Subject, former: ResourceClaim): Promise<void> {
  const { kind, lastClient, pass } = subject;
  const context = await reach(subject, former).finally(() => (subject.lastClient = lastClient));
  if (!pass || isUprooted(former, context)) return;
  if (!sameLocation(former, context.client)) throw unreachable(former, context);
  const pending = (what: string): Problem =>
    new Problem('wait', `${JSON.stringify(former.name)}, which this object held before, ${what}.`, {
      reason: 'Retiring',
    });
  const settling = Date.now() < Date.parse(former.at) + subject.settleMs;
  const found = await kind.observe(context);
  if (!found.exists && settling) throw pending('may not show yet');
  if (!found.exists) return;
  // No spec names it any more, so nothing adopts it.
  if (ownershipOf(subject, pass.controls, former, found, undefined) !== 'ours') {
    subject.say('warn', notOurs(former.name), 'NotOurs');
    return subject.event('Warning', 'NotOurs', notOurs(former.name));
  }
  if (found.busy?.activity !== 'deleting') await destroy(subject, context, found.state);
  if ((await kind.observe(context)).exists) throw pending('is being deleted');
  subject.announce('deleted', `${JSON.stringify(former.name)}, which this object held before, was deleted.`);
}
