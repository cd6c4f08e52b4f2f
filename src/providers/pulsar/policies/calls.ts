import { fromPromise } from 'xstate';
import { pulsarPolicies } from '../../../../machines/pulsar-policies.ts';
import { Failure, type Context } from '../../../api/index.ts';
import type { Admin, AdminCall } from '../connection/admin.ts';
import { isNotFound } from '../connection/replies.ts';
import { fieldOf, isMet, memberOf, type Found, type Goal } from './plan.ts';
import type { Level } from './policy.ts';
import { discardsPartOf, lacksRouteFor } from './versions.ts';

/** A namespace or a topic. */
export interface Holder {
  readonly admin: Admin;
  readonly level: Level;
  readonly name: string;
  readonly path: string;
}

/** Reads what the goals are about, and nothing else: other policies may need rights that the role lacks. */
export async function readPolicies(holder: Holder, goals: readonly Goal[], document?: unknown): Promise<Found> {
  const replies = new Map([['', Promise.resolve(document)]]);
  const fetch = async (goal: Goal, at: string): Promise<unknown> => {
    const reply = await holder.admin.send({ method: 'GET', path: `${holder.path}/${at}` });
    // A policy that the broker is too old to have is unset. Its write says so, and holds up no other.
    if (isNotFound(reply) || (await lacksRouteFor(holder.admin, goal, reply))) return undefined;
    const action = `read spec.${fieldOf(goal)} of ${holder.name}`;
    if (!reply.ok) throw holder.admin.failure(action, reply);
    if (goal.place.as === 'text') return reply.text || undefined;
    if (reply.json !== undefined || reply.text === '') return reply.json ?? undefined;
    throw Failure.retry(`Could not ${action}: the answer is not JSON.`);
  };
  const values = goals.map(async (goal): Promise<[string, unknown]> => {
    const { path, members } = goal.place.read ?? { path: goal.place.path, members: [] };
    const reply = replies.get(path) ?? fetch(goal, path);
    replies.set(path, reply);
    return [goal.policy.key, members.reduce(memberOf, await reply)];
  });
  return new Map(await Promise.all(values));
}

/** The call that meets a goal. */
export function callFor(base: string, { place, value: wanted }: Goal): AdminCall {
  if (wanted === null && place.resetTo === undefined) {
    return { method: 'DELETE', path: `${base}/${place.removal ?? place.path}` };
  }
  const [method, path, value] = [place.verb ?? 'POST', `${base}/${place.path}`, wanted ?? place.resetTo] as const;
  if (place.as === 'query') return { method, path: `${path}?${place.path}=${JSON.stringify(value)}` };
  if (place.as === 'text' && typeof value === 'string') return { method, path, body: value };
  return { method, path, body: JSON.stringify(place.under === undefined ? value : { [place.under]: value }) };
}

/** Answers that are about this one value, so that the next policy is still worth a try. */
const ABOUT_THE_VALUE = new Set([400, 401, 403, 404, 406, 412, 422]);

/** Gives the broker's refusal of this one policy, if there is one, and throws any other failure. */
async function write({ admin, name, path }: Holder, step: Goal): Promise<Failure | undefined> {
  const reply = await admin.send(callFor(path, step));
  if (reply.ok) return undefined;
  const tooOld = await lacksRouteFor(admin, step, reply);
  if (tooOld) return tooOld;
  const failure = admin.failure(`${step.value === null ? 'unset' : 'set'} spec.${fieldOf(step)} on ${name}`, reply);
  if (ABOUT_THE_VALUE.has(reply.status)) return failure;
  throw failure;
}

/** Takes the steps in order. It fails after the last if any was refused, naming each. */
export async function writePolicies(
  { run }: Pick<Context<unknown, unknown, unknown, unknown>, 'run'>,
  holder: Holder,
  steps: readonly Goal[],
): Promise<void> {
  if (steps.length === 0) return;
  const byKey = new Map(steps.map((step) => [step.policy.key, step]));
  const refusals = new Map<string, Failure>();
  const forStep = (act: (step: Goal) => Promise<boolean>) =>
    fromPromise(({ input }: { input: { policy: string } }) => {
      const step = byKey.get(input.policy);
      return step ? act(step) : Promise.reject(new Error(`There is no step for ${input.policy}`));
    });

  const writePolicy = forStep(async (step) => {
    const refusal = (await discardsPartOf(holder.admin, step)) ?? (await write(holder, step));
    if (refusal) refusals.set(step.policy.key, refusal);
    return refusal === undefined;
  });
  const readPolicy = forStep(async (step) => isMet(step, (await readPolicies(holder, [step])).get(step.policy.key)));

  const { refused, unseen } = await run(pulsarPolicies.provide({ actors: { writePolicy, readPolicy } }), {
    policies: [...byKey.keys()],
    readBack: holder.level === 'topic',
  });
  const failures = refused.flatMap((key) => refusals.get(key) ?? []);
  if (unseen !== undefined) {
    failures.push(
      Failure.retry(`The broker accepted the policy ${unseen} on ${holder.name}, and does not show it yet.`),
    );
  }
  if (failures.length === 0) return;
  const message = failures.map((failure) => failure.message).join(' ');
  throw failures.every(({ remedy }) => remedy === 'stall') ? Failure.stall(message) : Failure.retry(message);
}
