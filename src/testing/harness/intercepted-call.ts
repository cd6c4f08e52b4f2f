import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import { Failure } from '../../api/failure.ts';
import type { AroundCall } from '../../runtime/options.ts';
import type { ProviderCall } from './calls.ts';
import { InjectedFailure } from './faults.ts';
import type { Interceptor } from './interceptor.ts';
import type { ReadLag } from './read-lag.ts';

const WHOLE = { depth: null, maxArrayLength: null, maxStringLength: null, sorted: true };

/** A result may be any value, also one that JSON cannot hold. */
const digestOf = (result: unknown): string => createHash('sha256').update(inspect(result, WHOLE)).digest('hex');

/** Logs each call that a kind makes through `context.call`, and injects faults into it. */
export function interceptCall(interceptor: Interceptor, lag: ReadLag): AroundCall {
  return async ({ name, mutating, endpoint, subject }, signal, work) => {
    const label = `${name} ${subject ?? ''}`.trim();
    const url = `${endpoint} ${label}`;
    const sent = { index: interceptor.calls.length, write: mutating, label, outcome: 'sent' } as const;
    const call: ProviderCall = {
      ...sent,
      to: 'provider',
      method: name,
      url,
      path: subject ?? '',
      text: '',
      body: undefined,
    };
    const canLag = !mutating && subject !== undefined;
    try {
      return await interceptor.intercept(call, signal, async (sending) => {
        if (mutating) lag.noteWrite();
        const stale = canLag ? lag.recallResult(url) : undefined;
        // The same `name` and `subject` stand for the same read, so the earlier result has the type of this one.
        const result = stale ? (stale.result as Awaited<ReturnType<typeof work>>) : await work(sending);
        if (stale) call.outcome = 'stale';
        else if (canLag) lag.rememberResult(url, result);
        if (canLag) call.replyDigest = digestOf(result);
        call.status = 200;
        return result;
      });
    } catch (error) {
      if (!(error instanceof InjectedFailure)) throw error;
      const { status, headers } = error.reply;
      if (status !== 429) throw new Error(`${name} failed: ${error.message}`, { cause: error });
      const retryAfterMs = Number(headers?.['retry-after']) * 1000 || undefined;
      throw Failure.retry(`${name} was throttled: ${error.message}`, {
        retryAfterMs,
        refused: call.outcome === 'stopped',
      });
    }
  };
}
