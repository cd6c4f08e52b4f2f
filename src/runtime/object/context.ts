import { type AnyStateMachine, createActor, type InputFrom, type OutputFrom, type StateValue, toPromise } from 'xstate';
import type { BaseContext, Connection } from '../../api/context.ts';
import type { Aim } from '../cache/entry.ts';
import { topic } from '../cache/topics.ts';
import { digest } from '../../api/json.ts';
import { asHeld, type Holding, samePlace } from '../record.ts';
import { assertInSight, lookupsFor, readSecret } from './lookups.ts';
import type { AnyContext } from './pass.ts';
import type { Subject } from './subject.ts';

/** A state as a path with dots. */
export function stateName(value: StateValue | undefined): string {
  if (typeof value !== 'object') return value ?? '';
  return Object.entries(value)
    .map(([name, inner]) => `${name}.${stateName(inner)}`)
    .join(' ');
}

export function baseContext(
  subject: Subject,
  target: unknown,
  holding: Holding | undefined,
  deleting: boolean,
): BaseContext<unknown, unknown> {
  const { entry } = subject;
  const { find, get, list } = lookupsFor(subject);
  return {
    find,
    get,
    list,
    object: entry.object,
    metadata: entry.metadata,
    target,
    session: subject.served.session.shared,
    http: subject.http,
    secret: (key) => readSecret(subject, key),
    held: holding && asHeld(holding),
    deleting,
    log: subject.log,
    signal: subject.signal,
  };
}

export interface Bearings {
  readonly aim: Aim;
  readonly client: Connection;
  readonly holding: Holding | undefined;
  /** Absent during deletion. */
  readonly spec: unknown;
}

export function fullContext(subject: Subject, { aim, client, holding, spec }: Bearings): AnyContext {
  const { entry, kind, world } = subject;
  return Object.assign(baseContext(subject, aim.target, holding, spec === undefined), {
    spec,
    client,
    name: aim.name,
    applied: holding ? (holding.applied ?? []) : entry.record ? [] : (kind.inheritedEntries?.(entry.object) ?? []),
    wasSent: (signature) => holding?.state === 'creating' && holding.sent === digest(signature),
    neighbours: (other, options) => {
      const place = { endpoint: client.endpoint, scope: options?.scope ?? client.scope };
      const name = topic.neighbours(other, place);
      if (world.served.has(other)) assertInSight(subject, other);
      if (options?.wake) world.readers.add(name, entry.uid);
      const near = [...world.cache.under(name)].filter(
        (it) => it !== entry && it.record && samePlace(it.record, place),
      );
      return near.map((it) => it.referent);
    },
    readOutput: async (name) => {
      if (!kind.outputs) throw new TypeError(`${kind.type.kind} has no outputs to read`);
      return world.sideline(kind.outputs.type).read(entry.metadata.namespace, name, entry.uid);
    },
    exclusively: (key, work) => world.locks.run(`${kind.provider.name} ${key}`, work),
    run: (chart, input) => runProcedure(subject, chart, input),
    event: (type, reason, message) => subject.event(type, reason, message),
  } satisfies Partial<AnyContext>);
}

async function runProcedure<Chart extends AnyStateMachine>(
  subject: Subject,
  chart: Chart,
  input: InputFrom<Chart>,
): Promise<OutputFrom<Chart>> {
  const { world, signal } = subject;
  signal.throwIfAborted();
  const actor = createActor<AnyStateMachine>(chart, { input });
  const stop = (): void => void actor.stop();
  actor.subscribe({
    next: ({ value }) => {
      subject.procedure = { chart: chart.id, state: stateName(value) };
      world.tell({ type: 'procedure', object: subject.name, ...subject.procedure });
    },
    error: () => {},
  });
  signal.addEventListener('abort', stop);
  try {
    const finished = toPromise(actor);
    actor.start();
    const output: OutputFrom<Chart> = await finished;
    signal.throwIfAborted();
    return output;
  } finally {
    signal.removeEventListener('abort', stop);
  }
}
