import { Failure } from '../../../api/failure.ts';
import { sameJson } from '../../../api/json.ts';
import { livePass } from '../pass.ts';
import type { Mutations, Subject } from '../subject.ts';
import { assertLeading } from '../../record/metadata-patch.ts';
import { keepReceipt } from './claim.ts';
import { fieldsIn } from './holding.ts';
import { digestOfChange } from './observe.ts';

/** A create that failed, and is known to have made nothing. */
export class Refusal extends Error {}

/** Lets `work` make mutating calls, and counts them in `mutations`. */
export async function mutating<Result>(
  subject: Subject,
  work: () => Promise<Result>,
  mutations: Mutations = {},
): Promise<Result> {
  subject.mutations = mutations;
  try {
    // The gate checks again. This covers a kind that calls its provider some other way.
    assertLeading(subject.manager);
    subject.assertCurrent();
    mutations.stillWanted?.();
    return await work();
  } finally {
    subject.mutations = undefined;
  }
}

export async function create(subject: Subject): Promise<void> {
  const context = livePass(subject).context();
  const mutations: Mutations = {};
  let began = false;
  const call = (): ReturnType<typeof subject.kind.create> => {
    began = true;
    return subject.kind.create(context);
  };
  try {
    keepReceipt(subject, (await mutating(subject, call, mutations)) ?? {});
  } catch (error) {
    const saysRefused = error instanceof Failure && error.options.refused === true;
    const effects = (mutations.effective ?? 0) - (saysRefused && mutations.lastWasEffective ? 1 : 0);
    if (!began || (subject.usesHttp ? effects === 0 : saysRefused)) throw new Refusal('Refused', { cause: error });
    subject.createEndedAt = performance.now();
    throw error;
  }
  subject.createEndedAt = performance.now();
  subject.confirmed = subject.justCreated = true;
  subject.unseenCreates += 1;
  subject.announce('created', `${JSON.stringify(context.name)} was created.`);
}

export async function update(subject: Subject): Promise<void> {
  const { context, found, changes = [] } = livePass(subject);
  const { sentUpdate: before, justCreated } = subject;
  const wasEqual = subject.cached.settled || (subject.converged === subject.generation && subject.cached.looksSettled);
  const isDrift = wasEqual && !subject.woken && !before && !justCreated;
  if (isDrift) {
    subject.manager.tell({ type: 'drift', object: subject.name });
    subject.announce('drifted', `The resource no longer equals the spec in ${fieldsIn(changes)}, and is set back.`);
  }
  const receipt = (await mutating(subject, () => subject.kind.update(context(), found?.state, changes))) ?? {};
  keepReceipt(subject, receipt);
  subject.updates += 1;
  const digests = changes.map(digestOfChange);
  const times = before && sameJson(before.digests, digests) ? before.times + 1 : 1;
  subject.sentUpdate = {
    digests,
    generation: subject.generation,
    partial: receipt.partial === true,
    at: performance.now(),
    times,
  };
  if (!isDrift && !justCreated) subject.announce('updated', `The resource was updated in ${fieldsIn(changes)}.`);
}
