import { asSentence } from '../../../machines/decisions/sentences.ts';
import type { Cause, Handle, LifecycleContext, Phase } from '../../../machines/lifecycle.types.ts';
import { messageOf } from '../../kubernetes/errors.ts';
import type { Report, StatusPart } from '../../api/conventions.ts';
import { isReady } from '../cache/cached-object.ts';
import { type Fields, fieldsOf, mergePatch, sameJson } from '../../api/json.ts';
import { backoffMs } from '../lifecycle/delays.ts';
import { HOW_TO_RELEASE } from '../record/annotations.ts';
import { pruned, wantedStatus, withoutLikelyPruned } from './wanted.ts';
import { handles } from '../lifecycle/handles.ts';
import type { ObjectRuntime } from '../lifecycle/object-runtime.ts';
import { patchObject } from '../record/metadata-patch.ts';

const RETRIES_WHEN_ALTERED = 8;

const defaultCauses: Partial<Record<Phase, Cause>> = {
  Idle: { reason: 'Ready', message: 'The resource equals the spec.' },
  Creating: { reason: 'Creating', message: 'The resource is being created.' },
  Updating: { reason: 'Updating', message: 'The resource is being updated.' },
  Deleting: { reason: 'Deleting', message: 'The resource is being deleted.' },
};

const retiring: Cause = {
  reason: 'Retiring',
  message: 'The resource that this object held before a rename is being deleted.',
};

interface PendingReport {
  readonly report: Report;
  /** The generation that the report is about. */
  readonly generation: number | undefined;
  /** The kind's own status fields. */
  readonly own: Handle | undefined;
  logged: boolean;
}

/** A live object does not show the phase Deleting while it deletes a resource that a rename left behind. */
export const phaseShown = (phase: Phase, { resolved }: LifecycleContext, otherwise: Phase): Phase =>
  phase === 'Deleting' && resolved?.deleting === false ? otherwise : phase;

/** Turns the states that a chart reports into the object's status. Only the latest report is ever written. */
export class Reporter {
  /** Settles when the latest write has ended. Never rejects. */
  written: Promise<void> | undefined;
  readonly #runtime: ObjectRuntime;
  #latest: PendingReport | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;
  /** When a generation that is not Ready yet was first reported on. */
  #unreadySince: number | undefined;
  /** What was last sent and what the server made of it, where the two differ. */
  #altered: { readonly sent: Fields; readonly stored: unknown } | undefined;

  constructor(runtime: ObjectRuntime) {
    this.#runtime = runtime;
    this.noteEdit();
  }

  noteEdit(): void {
    if (!this.#runtime.cached.isReadyAtGeneration) this.#unreadySince ??= performance.now();
  }

  report(phase: Phase, context: LifecycleContext): void {
    this.cancel();
    if (context.cause?.reason === 'Skipped') return;
    this.#setLatest(phaseShown(phase, context, 'Pending'), context);
    this.flush();
  }

  /** A state that lasts only a moment is not written. A retry leaves the failure in the status until it succeeds. */
  reportIfSlow(phase: Phase, context: LifecycleContext): void {
    if (context.fault && !context.cause) return;
    const shown = phaseShown(phase, context, 'Updating');
    this.#setLatest(shown, shown === phase ? context : { ...context, cause: retiring });
    const { queue, manager } = this.#runtime;
    const dueAt = queue.unqueuedTime + manager.timing.lingerMs;
    this.#timer ??= setTimeout(() => this.#flushWhenDue(dueAt), manager.timing.lingerMs);
  }

  /** Writes the status again if needed, after someone else has changed the status or the CRD. */
  repair(): void {
    this.#altered = undefined;
    if (this.#timer === undefined && this.#latest?.generation === this.#runtime.cached.metadata.generation)
      this.flush();
  }

  flush(): void {
    const runtime = this.#runtime;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#latest) return;
    let sent: Fields | undefined;
    const build = (): Fields | undefined => {
      sent = this.#timer === undefined ? this.#toSend() : undefined;
      return sent && { status: mergePatch(fieldsOf(runtime.cached.object.status), sent) };
    };
    const again = (): void => {
      if (runtime.lifetime.signal.aborted) return;
      this.#timer ??= setTimeout(() => this.flush(), backoffMs(runtime.manager.timing, (this.#failures += 1)));
    };
    const request = { signal: runtime.lifetime.signal, build, subresource: 'status' } as const;
    const written = patchObject(runtime.manager, runtime.cached, request).then(
      () => {
        const stored = runtime.cached.object.status;
        if (this.written === written) this.written = undefined;
        const isAltered = sent !== undefined && !sameJson(sent, stored ?? {});
        // The API server goes on pruning by a CRD's old schema for a moment after it has announced the new one.
        if (
          isAltered &&
          runtime.manager.runtimeOf(runtime.kind).definition.statusSchema &&
          this.#failures < RETRIES_WHEN_ALTERED
        )
          return again();
        if (sent) this.#altered = isAltered ? { sent, stored } : undefined;
        this.#failures = 0;
      },
      (error: unknown) => {
        if (runtime.lifetime.signal.aborted) return;
        runtime.recorder.log('warn', messageOf(error), 'StatusNotWritten');
        again();
      },
    );
    this.written = written;
  }

  /** Drops whatever is not written yet. */
  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = this.#latest = undefined;
  }

  /**
   * Time in a queue does not count towards `dueAt`, because one more write would add to the load. A status that wrongly
   * says Ready is not held back.
   */
  #flushWhenDue(dueAt: number): void {
    const { cached, queue, manager } = this.#runtime;
    const leftMs = dueAt - queue.unqueuedTime;
    if (leftMs <= 0 || cached.isReadyAtGeneration) return this.flush();
    this.#timer = setTimeout(() => this.#flushWhenDue(dueAt), Math.max(leftMs, manager.timing.lingerMs / 10));
  }

  #setLatest(phase: Phase, { cause: given, resolved, status }: LifecycleContext): void {
    const runtime = this.#runtime;
    const { deleting } = runtime.cached;
    const cause = given ?? defaultCauses[phase] ?? { reason: phase, message: '' };
    const { reason, ownReason, condition, failed, adoptionRefused } = cause;
    const isStuck = deleting && (failed !== undefined || reason === 'DeletionProtected');
    const text = runtime.recorder.redact(cause.message);
    const message = isStuck ? `${asSentence(text)} ${HOW_TO_RELEASE}` : text;
    const ready = phase === 'Idle';
    const report = { phase, ready, reason, message, ownReason, condition, failed, adoptionRefused, deleting };
    const generation = resolved?.generation;
    this.#latest = { report, generation, own: status, logged: false };
    if (!ready || this.#unreadySince === undefined || generation !== runtime.cached.metadata.generation) return;
    runtime.manager.tell({
      type: 'ready',
      object: runtime.recorder.name,
      afterMs: performance.now() - this.#unreadySince,
    });
    this.#unreadySince = undefined;
  }

  /** The status to store, unless it is stored already. */
  #toSend(): Fields | undefined {
    const { cached, kind, manager } = this.#runtime;
    const { object } = cached;
    const latest = this.#latest;
    if (!latest || cached.gone) return undefined;
    const parts = [
      latest.own && this.#redacted(handles.status.unwrap(latest.own)),
      kind.conventions?.status?.(latest.report, object),
    ];
    const now = new Date().toISOString().replace(/\.\d+Z$/, 'Z');
    const whole = wantedStatus({ object, report: latest.report, generation: latest.generation, parts, now });
    const schema = manager.runtimeOf(kind).definition.statusSchema;
    const wanted = fieldsOf(pruned(whole, schema));
    if (sameJson(schema ? wanted : withoutLikelyPruned(wanted, object), object.status ?? {})) return undefined;
    if (this.#altered && sameJson(this.#altered, { sent: wanted, stored: object.status })) return undefined;
    if (!latest.logged) this.#log(latest.report);
    latest.logged = true;
    return wanted;
  }

  #redacted({ fields, conditions = {} }: StatusPart): StatusPart {
    const entries = Object.entries(conditions).map(([type, state]) => {
      return [
        type,
        state?.message ? { ...state, message: this.#runtime.recorder.redact(state.message) } : state,
      ] as const;
    });
    return { fields, conditions: Object.fromEntries(entries) };
  }

  /** Logs a changed status and records its Event. This happens before the write, because the write may fail. */
  #log(report: Report): void {
    const runtime = this.#runtime;
    const { phase, message } = report;
    const failed =
      phase === 'Retrying' || phase === 'Stalled' || (phase === 'Deleting' && report.reason !== 'Deleting');
    runtime.recorder.log(failed ? 'warn' : 'info', message, report.ownReason ?? report.reason);
    if (failed) runtime.recorder.announce('failed', message, report);
    else if (phase === 'Pending') runtime.recorder.announce('waiting', message, report);
    else if (report.ready && !isReady(runtime.kind, runtime.cached.object))
      runtime.recorder.announce('ready', message, report);
  }
}
