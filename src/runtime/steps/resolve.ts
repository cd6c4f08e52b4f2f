import type { Standing } from '../../../machines/lifecycle.types.ts';
import type { Connection } from '../../api/context.ts';
import type { Aim } from '../cache/entry.ts';
import { differingPaths } from '../../api/json.ts';
import { baseContext, fullContext } from '../object/context.ts';
import { invalidSpec, Problem } from '../object/faults.ts';
import { lookupsFor } from '../object/lookups.ts';
import type { AnyContext, LivePass } from '../object/pass.ts';
import { type Controls, controlsOf } from '../object/policy.ts';
import type { Subject } from '../object/subject.ts';
import { describePlace, type Holding, RECORD } from '../record.ts';
import { marksAt } from '../schema.ts';
import { holdingFor, recordOf, relationOf } from './holding.ts';
import { followReferences } from './references.ts';
import { assertUnrivalled, notePlace } from './rivals.ts';
import { turnOf } from './turn.ts';

/** Starts a pass: reads what the object asks for, and gathers what the later steps need. */
export async function resolve(subject: Subject): Promise<Standing> {
  const { entry, world } = subject;
  const deletionSeenAt = entry.deleting ? performance.now() : undefined;
  const turn = turnOf(subject);
  if (turn) await turn;
  world.readers.forget(entry.uid);
  if (subject.revision !== entry.revision) subject.unseenCreates = 0;
  subject.woken = subject.wakePending || (subject.woken && subject.pass !== undefined);
  subject.wakePending = false;
  subject.revision = entry.revision;
  subject.generation = entry.metadata.generation;
  subject.urgent = !entry.looksSettled || subject.urgent;
  subject.pass = subject.recheckMs = undefined;
  try {
    const controls = readControls(subject);
    if (entry.deleting) {
      subject.deletionSeenAt = deletionSeenAt ?? performance.now();
      subject.pass = { deleting: true, controls };
      return { deleting: true };
    }
    if (entry.lostRecord) await subject.save(() => ({ record: entry.record, finalizer: true }));
    if (controls.skip)
      return { suspended: { reason: 'Skipped', message: 'Its reconciliation policy says to skip it.' } };
    if (controls.paused) return { suspended: controls.paused };
    assertRecordReadable(subject);
    subject.pass = await prepare(subject, controls);
    return {};
  } finally {
    if (entry.place === undefined && entry.revision === subject.revision) notePlace(subject, 'unknown');
  }
}

function readControls(subject: Subject): Controls {
  const { kind, entry } = subject;
  const ours = controlsOf(kind, entry.object, {});
  // The way out of a stuck deletion must not depend on anything that can fail.
  if (!kind.conventions?.policy || (entry.deleting && ours.letGo)) return ours;
  const context = { ...lookupsFor(subject), settings: subject.served.session.settings };
  return controlsOf(kind, entry.object, kind.conventions.policy(entry.object, context));
}

export function assertRecordReadable({ entry }: Subject): void {
  if (!entry.recordIsNewer) return;
  const message = `The annotation ${RECORD} was written by a later release of Stateward. Upgrade the operator.`;
  throw new Problem('stall', message, { reason: 'UnknownRecordVersion' });
}

async function prepare(subject: Subject, controls: Controls): Promise<LivePass> {
  const { entry, kind } = subject;
  const { aim, spec, object } = entry;
  if (!aim.valid) throw invalidSpec(spec.valid ? aim.problem : spec.problem);
  const { target, name } = aim.value;
  const record = recordOf(subject);
  if (record && record.name !== name && !kind.replaceable) throw immutableTarget(subject, record, aim.value);

  // Even an object that cannot proceed says where it points, so that its resource is handed over and not deleted.
  let client: Connection | undefined;
  let connectError: unknown;
  try {
    client = await kind.connect(baseContext(subject, target, record, false));
    if (entry.revision === subject.revision) notePlace(subject, { endpoint: client.endpoint, scope: client.scope });
  } catch (error) {
    connectError = error;
    if (entry.revision === subject.revision) notePlace(subject, 'unknown');
  }
  if (client && (!record || relationOf(subject, record, name, client) === 'same')) subject.lastClient = client;
  subject.assertCurrent();
  if (!spec.valid) throw invalidSpec(spec.problem);
  kind.validate?.({ object, spec: spec.value, session: subject.served.session.shared });

  const { parents, blocked } = followReferences(subject);
  const waits = blocked && !record && !entry.inherited;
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
    const from = [entry.object, entry.record, subject.receipt];
    if (latest?.from.every((part, index) => part === from[index])) return latest.context;
    const holding = holdingFor(subject, name, connection);
    latest = { from, context: fullContext(subject, { aim: aim.value, client: connection, holding, spec: spec.value }) };
    return latest.context;
  };
  return { deleting: false, controls, context, wanted, parents, blocked };
}

/** Names the edited fields that point the object at another resource. */
function immutableTarget({ kind }: Subject, record: Holding, wanted: Aim): Problem {
  const changed = differingPaths(record.target, wanted.target);
  const marked = changed.filter((field) => marksAt(kind.spec, field).immutable);
  const fields = (marked.length > 0 ? marked : changed).map((field) => `spec.${field}`).join(', ');
  const message =
    `${fields} cannot change: this object holds ${JSON.stringify(record.name)} at ${describePlace(record)}, and the ` +
    'edit points it at another resource. Revert the edit, or make a new object for the other resource.';
  return new Problem('stall', message, { reason: 'ImmutableField' });
}
