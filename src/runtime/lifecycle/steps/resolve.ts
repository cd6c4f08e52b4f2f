import type { Standing } from '../../../../machines/lifecycle.types.ts';
import type { Connection } from '../../../api/context.ts';
import type { ParsedTarget } from '../../cache/cached-object.ts';
import { differingPaths } from '../../../api/json.ts';
import { baseContext, fullContext } from '../kind-context.ts';
import { invalidSpec, Problem } from '../faults.ts';
import { lookupsFor } from '../lookups.ts';
import type { AnyContext, LivePass } from '../pass.ts';
import { type Controls, controlsOf } from '../../record/annotations.ts';
import type { Subject } from '../subject.ts';
import { describeLocation, type ResourceClaim, RECORD } from '../../record/record.ts';
import { marksAt } from '../../schema.ts';
import { holdingFor, recordOf, relationOf } from './holding.ts';
import { followReferences } from '../references.ts';
import { assertUnrivalled, notePlace } from './rivals.ts';
import { turnOf } from '../admission.ts';

/** Starts a pass: reads what the object asks for, and gathers what the later steps need. */
export async function resolve(subject: Subject): Promise<Standing> {
  const { cached, manager } = subject;
  const deletionSeenAt = cached.deleting ? performance.now() : undefined;
  const turn = turnOf(subject);
  if (turn) await turn;
  manager.dependencies.forget(cached.uid);
  if (subject.revision !== cached.revision) subject.unseenCreates = 0;
  subject.woken = subject.wakePending || (subject.woken && subject.pass !== undefined);
  subject.wakePending = false;
  subject.revision = cached.revision;
  subject.generation = cached.metadata.generation;
  subject.urgent = !cached.looksSettled || subject.urgent;
  subject.pass = subject.recheckMs = undefined;
  try {
    const controls = readControls(subject);
    if (cached.deleting) {
      subject.deletionSeenAt = deletionSeenAt ?? performance.now();
      subject.pass = { deleting: true, controls };
      return { deleting: true };
    }
    if (cached.lostRecord) await subject.save(() => ({ record: cached.record, finalizer: true }));
    if (controls.skip)
      return { suspended: { reason: 'Skipped', message: 'Its reconciliation policy says to skip it.' } };
    if (controls.paused) return { suspended: controls.paused };
    assertRecordReadable(subject);
    subject.pass = await prepare(subject, controls);
    return {};
  } finally {
    if (cached.place === undefined && cached.revision === subject.revision) notePlace(subject, 'unknown');
  }
}

function readControls(subject: Subject): Controls {
  const { kind, cached } = subject;
  const ours = controlsOf(kind, cached.object, {});
  // The way out of a stuck deletion must not depend on anything that can fail.
  if (!kind.conventions?.policy || (cached.deleting && ours.letGo)) return ours;
  const context = { ...lookupsFor(subject), settings: subject.served.session.settings };
  return controlsOf(kind, cached.object, kind.conventions.policy(cached.object, context));
}

export function assertRecordReadable({ cached }: Subject): void {
  if (!cached.recordIsNewer) return;
  const message = `The annotation ${RECORD} was written by a later release of Stateward. Upgrade the operator.`;
  throw new Problem('stall', message, { reason: 'UnknownRecordVersion' });
}

async function prepare(subject: Subject, controls: Controls): Promise<LivePass> {
  const { cached, kind } = subject;
  const { parsedTarget, spec, object } = cached;
  if (!parsedTarget.valid) throw invalidSpec(spec.valid ? parsedTarget.problem : spec.problem);
  const { target, name } = parsedTarget.value;
  const record = recordOf(subject);
  if (record && record.name !== name && !kind.replaceable) throw immutableTarget(subject, record, parsedTarget.value);

  // Even an object that cannot proceed says where it points, so that its resource is handed over and not deleted.
  let client: Connection | undefined;
  let connectError: unknown;
  try {
    client = await kind.connect(baseContext(subject, target, record, false));
    if (cached.revision === subject.revision) notePlace(subject, { endpoint: client.endpoint, scope: client.scope });
  } catch (error) {
    connectError = error;
    if (cached.revision === subject.revision) notePlace(subject, 'unknown');
  }
  if (client && (!record || relationOf(subject, record, name, client) === 'same')) subject.lastClient = client;
  subject.assertCurrent();
  if (!spec.valid) throw invalidSpec(spec.problem);
  kind.validate?.({ object, spec: spec.value, session: subject.served.session.shared });

  const { parents, blocked } = followReferences(subject);
  const waits = blocked && !record && !cached.inherited;
  if (waits && (client || blocked.reason === 'DependencyNotReady')) {
    throw new Problem('wait', blocked.message, { reason: blocked.reason });
  }
  if (!client) throw connectError;
  const connection = client;
  const wanted = { endpoint: client.endpoint, scope: client.scope, name, target };
  if (record && relationOf(subject, record, name, client) === 'moved') {
    if (differingPaths(record.target, target).length > 0) throw immutableTarget(subject, record, wanted);
  }
  if (!controls.watchOnly && !kind.referenceOnly) assertUnrivalled(subject, wanted);

  let latest: { readonly from: readonly unknown[]; readonly context: AnyContext } | undefined;
  const context: LivePass['context'] = () => {
    const from = [cached.object, cached.record, subject.receipt];
    if (latest?.from.every((part, index) => part === from[index])) return latest.context;
    const holding = holdingFor(subject, name, connection);
    latest = {
      from,
      context: fullContext(subject, {
        parsedTarget: parsedTarget.value,
        client: connection,
        holding,
        spec: spec.value,
      }),
    };
    return latest.context;
  };
  return { deleting: false, controls, context, wanted, parents, blocked };
}

/** Names the edited fields that point the object at another resource. */
function immutableTarget({ kind }: Subject, record: ResourceClaim, wanted: ParsedTarget): Problem {
  const changed = differingPaths(record.target, wanted.target);
  const marked = changed.filter((field) => marksAt(kind.spec, field).immutable);
  const fields = (marked.length > 0 ? marked : changed).map((field) => `spec.${field}`).join(', ');
  const message =
    `${fields} cannot change: this object holds ${JSON.stringify(record.name)} at ${describeLocation(record)}, and the ` +
    'edit points it at another resource. Revert the edit, or make a new object for the other resource.';
  return new Problem('stall', message, { reason: 'ImmutableField' });
}
