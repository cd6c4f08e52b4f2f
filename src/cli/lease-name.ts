import { createHash } from 'node:crypto';
import type { OperatorOptions } from '../runtime/options.ts';

/** Replicas that manage the same share of the objects compete for one Lease, and other shares have their own. */
export function leaseNameOf(
  program: string,
  { namespaces, selector }: Pick<OperatorOptions, 'namespaces' | 'selector'>,
): string {
  if (namespaces === undefined && selector === undefined) return program;
  const share = JSON.stringify([namespaces?.toSorted(), selector?.replaceAll(' ', '')]);
  return `${program}-${createHash('sha256').update(share).digest('hex').slice(0, 10)}`;
}
