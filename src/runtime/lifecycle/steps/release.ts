import type { Cause, Fate } from '../../../../machines/lifecycle.types.ts';
import { deletionPass } from '../pass.ts';
import type { Subject } from '../subject.ts';
import { metadataPatch, patchObject } from '../../record/metadata-patch.ts';
import { transferOutputs, keepOutputs } from '../../outputs/outputs.ts';

/** Ends the object's claim: hands the record to a successor, removes the outputs, and releases the finalizer. */
export async function release(subject: Subject, fate: Fate, cause: Cause | undefined): Promise<void> {
  const { cached, kind, manager } = subject;
  const { abandoned, keepsOutputs, controls } = deletionPass(subject);
  const isUnfinalized = abandoned || cached.gone;
  const held = cached.record?.name;
  const name = held === undefined ? 'The resource' : JSON.stringify(held);
  if (fate === 'handedOver') await handOver(subject);
  if (!keepsOutputs) await keepOutputs(subject, () => [], controls.letGo || kind.outputs?.bestEffort);
  await subject.save(() => {
    // A policy that changed meanwhile still counts, unless the resource is gone.
    if (fate !== 'gone' && !cached.gone) subject.assertCurrent();
    return { record: undefined, finalizer: false };
  });

  if (fate === 'gone') {
    if (subject.deleteEndedAt !== undefined || held !== undefined) subject.announce('deleted', `${name} was deleted.`);
  } else if (isUnfinalized && held !== undefined && fate === 'kept' && !controls.letGo && !controls.keep) {
    const why = cause ? ` ${cause.message}` : '';
    const message = subject.clean(
      `${name} is left at the provider, since ${cached.key} was removed without being finalized.${why}`,
    );
    subject.say('warn', message, 'Orphaned');
    subject.event('Warning', 'Orphaned', message);
    manager.tell({ type: 'orphan', kind: kind.type.kind, message });
  } else if (cause) {
    subject.say('warn', cause.message, cause.ownReason ?? cause.reason);
    subject.event('Warning', cause.ownReason ?? cause.reason, cause.message);
  } else if (held !== undefined) {
    subject.announce('kept', fate === 'kept' ? `${name} was kept.` : `${name} was handed over to another object.`);
  }
}

/** The successor gets the record, so that it needs no adoption and knows which entries are its own. */
async function handOver(subject: Subject): Promise<void> {
  const { successor: chosen } = deletionPass(subject);
  if (!chosen?.record) return;
  const { cached: successor, record } = chosen;
  await transferOutputs(subject, successor);
  await patchObject(subject.manager, successor, subject.signal, () => {
    if (successor.deleting) throw new Error(`${successor.key}, which was to take the resource over, is being deleted.`);
    if (successor.record || !successor.parsedTarget.valid || successor.parsedTarget.value.name !== record.name)
      return undefined;
    return metadataPatch(successor, {
      record: { ...record, target: successor.parsedTarget.value.target },
      finalizer: true,
    });
  });
}
