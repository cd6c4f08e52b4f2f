import type { Published } from '../../../../machines/lifecycle.types.ts';
import { livePass } from '../pass.ts';
import { unacknowledged } from '../../record/annotations.ts';
import type { Subject } from '../subject.ts';
import { recordFor } from './holding.ts';
import { keepOutputs } from '../../outputs/outputs.ts';

/** Once the resource equals the spec: brings the record, the annotations and the outputs up to date. */
export async function publish(subject: Subject): Promise<Published> {
  const { cached, kind, sentUpdate } = subject;
  const pass = livePass(subject);
  const { controls, found, parents } = pass;
  const unsupported = unacknowledged(cached.object, cached.survey.unsupported);
  subject.assertCurrent();
  subject.sentUpdate = undefined;
  subject.justCreated = false;
  subject.updates = 0;
  subject.converged = subject.generation;
  if (controls.watchOnly) return { unsupported };

  // An update that was reverted before it showed may still land.
  const unsettledMs =
    sentUpdate?.at !== undefined && sentUpdate.generation !== subject.generation ? subject.settleMs : Infinity;
  if (unsettledMs < (subject.recheckMs ?? Infinity)) subject.recheckMs = unsettledMs;

  const context = pass.context();
  await subject.save(() => {
    subject.assertCurrent();
    const annotations = kind.conventions?.annotations?.(cached.object, { converged: true });
    if (kind.referenceOnly) return { record: undefined, finalizer: true, annotations };
    const record = recordFor(subject, pass, { applied: [...(kind.entries?.(context, found?.state) ?? [])] });
    return {
      record: {
        ...record,
        notes: { ...record.notes, ...found?.notes },
        parents: record.former?.length ? record.parents : [...parents],
      },
      finalizer: true,
      annotations,
    };
  });
  subject.receipt = undefined;
  await keepOutputs(subject, (outputs) => outputs.wanted(pass.context(), found?.state));
  return { unsupported, predecessors: Boolean(cached.record?.former?.length) };
}

/** The resource has ended by design, so the object holds nothing any more. */
export async function lapse(subject: Subject): Promise<void> {
  const { cached } = subject;
  subject.assertCurrent();
  await keepOutputs(subject, () => []);
  await subject.save(() => {
    const [latest, ...earlier] = cached.record?.former ?? [];
    const record = latest && { ...latest, parents: cached.record?.parents, former: earlier };
    return { record, finalizer: record !== undefined };
  });
}
