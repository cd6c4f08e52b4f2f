import type { Fault, Step } from '../../../machines/lifecycle.types.ts';
import { isKubeError, messageOf } from '../../kubernetes/errors.ts';
import { Failure } from '../../api/failure.ts';
import { Superseded } from '../record/metadata-patch.ts';

/** A failure that the runtime itself found. Its reason is the lifecycle's word, not the kind's. */
export class Problem extends Failure {}

export const invalidSpec = (problem: string): Problem =>
  new Problem('stall', `The spec is invalid. ${problem.replace(/\.?$/, '.')}`, { reason: 'InvalidSpec' });

const usualReasons = { retry: 'ProviderError', wait: 'DependencyMissing', stall: 'InvalidSpec' };

/** Turns whatever a step threw into what the chart can act on. The message may still hold a credential. */
export function faultOf(error: unknown, failed: Step): Fault {
  const message = messageOf(error);
  if (error instanceof Superseded) return { remedy: 'restart', reason: 'Superseded', message };
  if (isKubeError(error)) return { remedy: 'retry', reason: 'KubernetesError', message, failed };
  if (!(error instanceof Failure)) {
    const isBug = error instanceof TypeError || error instanceof RangeError || error instanceof ReferenceError;
    return { remedy: 'retry', reason: isBug ? 'InternalError' : 'ProviderError', message, failed };
  }
  const { remedy } = error;
  const { reason, condition, retryAfterMs } = error.options;
  if (error instanceof Problem) return { remedy, reason: reason ?? usualReasons[remedy], message, failed };
  return { remedy, reason: usualReasons[remedy], ownReason: reason, condition, retryAfterMs, message, failed };
}
