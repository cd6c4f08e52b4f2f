import type { Cause, LifecycleContext, Phase } from '../../../machines/lifecycle.types.ts';
import { messageOf } from '../../kubernetes/errors.ts';
import type { Report, StatusPart } from '../../api/conventions.ts';
import { isReady } from '../cache/cached-object.ts';
import { type Fields, fieldsOf, mergePatch, sameJson } from '../../api/json.ts';
import { backoffMs } from '../lifecycle/delays.ts';
import { WAY_OUT } from '../record/annotations.ts';
import { pruned, wantedStatus, withoutLikelyPruned } from './wanted.ts';
import type { Subject } from '../lifecycle/subject.ts';
import { patchObject } from '../record/metadata-patch.ts';

const RETRIES_WHEN_ALTERED = 8;

const usualCauses: Partial<Record<Phase, Cause>> = {
  Idle: { reason: 'Ready', message: 'The resource equals the spec.' },
  Creating: { reason: 'Creating', message: 'The resource is being created.' },
  Updating: { reason: 'Updating', message: 'The resource is being updated.' },
  Deleting: { reason: 'Deleting', message: 'The resource is being deleted.' },
};

/** Turns the states that a chart reports into the object's status. Only the latest report is ever written. */
export class Reporter {
  /** Settles when the latest write has ended. Never rejects. */
  written: Promise<void> | undefined;
  readonly #subject: Subject;
  #latest: { readonly report: Report; readonly generation: number | undefined; told: boolean } | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;
  /** When a generation that is not Ready yet was first reported on. */
  #unreadySince: number | undefined;
  /** What was last sent and what the server made of it, where the two differ. */
  #altered: { readonly sent: Fields; readonly stored: unknown } | undefined;

  constructor(subject: Subject) {
    this.#subject = subject;
    this.noteEdit();
  }

  noteEdit(): void {
    if (!this.#subject.cached.settled) this.#unreadySince ??= performance.now();
  }

  report(phase: Phase, { cause }: LifecycleContext): void {
    this.stop();
    if (cause?.reason === 'Skipped') return;
    this.#note(phase, cause);
    this.flush();
  }

  /** A state that lasts only a moment is not worth a write. Nor does trying again replace the failure on show. */
  reportIfLingering(phase: Phase, { cause, fault }: LifecycleContext): void {
    if (fault && !cause) return;
    this.#note(phase, cause);
    this.#timer ??= setTimeout(() => this.#flushUnlessQueued(), this.#subject.manager.timing.lingerMs);
  }

  /** Someone else changed the status, or the CRD. */
  repair(): void {
    this.#altered = undefined;
    if (this.#timer === undefined && this.#latest?.generation === this.#subject.cached.metadata.generation)
      this.flush();
  }

  flush(): void {
    const subject = this.#subject;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#latest) return;
    let sent: Fields | undefined;
    const build = (): Fields | undefined => {
      sent = this.#timer === undefined ? this.#toSend() : undefined;
      return sent && { status: mergePatch(fieldsOf(subject.cached.object.status), sent) };
    };
    const again = (): void => {
      if (subject.signal.aborted) return;
      this.#timer ??= setTimeout(() => this.flush(), backoffMs(subject.manager.timing, (this.#failures += 1)));
    };
    const written = patchObject(subject.manager, subject.cached, subject.signal, build, 'status').then(
      () => {
        const stored = subject.cached.object.status;
        if (this.written === written) this.written = undefined;
        const isAltered = sent !== undefined && !sameJson(sent, stored ?? {});
        // The API server goes on pruning by a CRD's old schema for a moment after it has announced the new one.
        if (isAltered && subject.served.definition?.statusSchema && this.#failures < RETRIES_WHEN_ALTERED)
          return again();
        if (sent) this.#altered = isAltered ? { sent, stored } : undefined;
        this.#failures = 0;
      },
      (error: unknown) => {
        if (subject.signal.aborted) return;
        subject.say('warn', messageOf(error), 'StatusNotWritten');
        again();
      },
    );
    this.written = written;
  }

  /** Drops whatever is not written yet. */
  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = this.#latest = undefined;
  }

  /** A state that lasts because of a backlog is not written, which would add to it. A Ready that is wrong cannot wait. */
  #flushUnlessQueued(): void {
    const { cached, queuedUntil, manager } = this.#subject;
    const leftMs = Math.min(manager.timing.lingerMs, queuedUntil + manager.timing.lingerMs - performance.now());
    if (leftMs <= 0 || cached.settled) return this.flush();
    this.#timer = setTimeout(() => this.#flushUnlessQueued(), leftMs);
  }

  #note(phase: Phase, given: Cause | undefined): void {
    const subject = this.#subject;
    const { deleting } = subject.cached;
    const cause = given ?? usualCauses[phase] ?? { reason: phase, message: '' };
    const { reason, ownReason, condition, failed, adoptionRefused } = cause;
    const isStuck = deleting && (failed !== undefined || reason === 'DeletionProtected');
    const message = isStuck ? `${cause.message.replace(/\.?$/, '.')} ${WAY_OUT}` : cause.message;
    const ready = phase === 'Idle';
    const report = { phase, ready, reason, message, ownReason, condition, failed, adoptionRefused, deleting };
    this.#latest = { report, generation: subject.generation, told: false };
    if (!ready || this.#unreadySince === undefined || subject.generation !== subject.cached.metadata.generation) return;
    subject.manager.tell({ type: 'ready', object: subject.name, afterMs: performance.now() - this.#unreadySince });
    this.#unreadySince = undefined;
  }

  /** The status to store, unless it is stored already. */
  #toSend(): Fields | undefined {
    const { cached, kind, served, published } = this.#subject;
    const { object } = cached;
    const latest = this.#latest;
    if (!latest || cached.gone) return undefined;
    const parts = [published && this.#cleaned(published), kind.conventions?.status?.(latest.report, object)];
    const now = new Date().toISOString().replace(/\.\d+Z$/, 'Z');
    const whole = wantedStatus({ object, report: latest.report, generation: latest.generation, parts, now });
    const schema = served.definition?.statusSchema;
    const wanted = fieldsOf(pruned(whole, schema));
    if (sameJson(schema ? wanted : withoutLikelyPruned(wanted, object), object.status ?? {})) return undefined;
    if (this.#altered && sameJson(this.#altered, { sent: wanted, stored: object.status })) return undefined;
    if (!latest.told) this.#tell(latest.report);
    latest.told = true;
    return wanted;
  }

  #cleaned({ fields, conditions = {} }: StatusPart): StatusPart {
    const entries = Object.entries(conditions).map(([type, state]) => {
      return [type, state?.message ? { ...state, message: this.#subject.clean(state.message) } : state] as const;
    });
    return { fields, conditions: Object.fromEntries(entries) };
  }

  /** A changed status is logged, and may be an Event. It comes ahead of the write, which may be what is failing. */
  #tell(report: Report): void {
    const subject = this.#subject;
    const { phase, message } = report;
    const failed =
      phase === 'Retrying' || phase === 'Stalled' || (phase === 'Deleting' && report.reason !== 'Deleting');
    subject.say(failed ? 'warn' : 'info', message, report.ownReason ?? report.reason);
    if (failed) subject.announce('failed', message, report);
    else if (phase === 'Pending') subject.announce('waiting', message, report);
    else if (report.ready && !isReady(subject.kind, subject.cached.object)) subject.announce('ready', message, report);
  }
}
