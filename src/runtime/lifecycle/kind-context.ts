import { type AnyStateMachine, createActor, type InputFrom, type OutputFrom, type StateValue, toPromise } from 'xstate';
import type { BaseContext, Connection } from '../../api/context.ts';
import type { ParsedTarget } from '../cache/cached-object.ts';
import { indexKey } from '../cache/dependency-index.ts';
import { digest } from '../../api/json.ts';
import { asHeld, type ResourceClaim, sameLocation } from '../record/record.ts';
import { assertSynced, lookupsFor, readSecret } from './lookups.ts';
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
  holding: ResourceClaim | undefined,
  deleting: boolean,
): BaseContext<unknown, unknown> {
  const { cached } = subject;
  const { find, get, list } = lookupsFor(subject);
  return {
    find,
    get,
    list,
    object: cached.object,
    metadata: cached.metadata,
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
  readonly parsedTarget: ParsedTarget;
  readonly client: Connection;
  readonly holding: ResourceClaim | undefined;
  /** Absent during deletion. */
  readonly spec: unknown;
}

export function fullContext(subject: Subject, { parsedTarget, client, holding, spec }: Bearings): AnyContext {
  const { cached, kind, manager } = subject;
  return Object.assign(baseContext(subject, parsedTarget.target, holding, spec === undefined), {
    spec,
    client,
    name: parsedTarget.name,
    applied: holding ? (holding.applied ?? []) : cached.record ? [] : (kind.inheritedEntries?.(cached.object) ?? []),
    wasSent: (signature) => holding?.state === 'creating' && holding.sent === digest(signature),
    neighbours: (other, options) => {
      const place = { endpoint: client.endpoint, scope: options?.scope ?? client.scope };
      const name = indexKey.neighbours(other, place);
      if (manager.kinds.has(other)) assertSynced(subject, other);
      if (options?.wake) manager.dependencies.add(name, cached.uid);
      const near = [...manager.cache.under(name)].filter(
        (it) => it !== cached && it.record && sameLocation(it.record, place),
      );
      return near.map((it) => it.referent);
    },
    readOutput: async (name) => {
      if (!kind.outputs) throw new TypeError(`${kind.type.kind} has no outputs to read`);
      return manager.metadataCache(kind.outputs.type).read(cached.metadata.namespace, name, cached.uid);
    },
    exclusively: (key, work) => manager.locks.run(`${kind.provider.name} ${key}`, work),
    run: (chart, input) => runProcedure(subject, chart, input),
    event: (type, reason, message) => subject.event(type, reason, message),
  } satisfies Partial<AnyContext>);
}

async function runProcedure<Chart extends AnyStateMachine>(
  subject: Subject,
  chart: Chart,
  input: InputFrom<Chart>,
): Promise<OutputFrom<Chart>> {
  const { manager, signal } = subject;
  signal.throwIfAborted();
  const actor = createActor<AnyStateMachine>(chart, { input });
  const stop = (): void => void actor.stop();
  actor.subscribe({
    next: ({ value }) => {
      subject.procedure = { chart: chart.id, state: stateName(value) };
      manager.tell({ type: 'procedure', object: subject.name, ...subject.procedure });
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
