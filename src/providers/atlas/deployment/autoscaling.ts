import type { AutoScalingSpec } from './shapes.ts';

export interface Compute {
  readonly enabled: boolean;
  readonly scaleDownEnabled: boolean;
  readonly minInstanceSize?: string | undefined;
  readonly maxInstanceSize?: string | undefined;
}

/** In the form that Atlas takes and gives back: disabled rather than absent, and without unused bounds. */
export interface AutoScaling {
  readonly compute: Compute;
  readonly diskGB: { readonly enabled: boolean };
}

export function diskFlagIn(spec: AutoScalingSpec): boolean | undefined {
  return spec?.diskGB?.enabled ?? spec?.diskGBEnabled;
}

export function toAutoScaling(spec: AutoScalingSpec): AutoScaling {
  const enabled = spec?.compute?.enabled ?? false;
  const scaleDownEnabled = enabled && (spec?.compute?.scaleDownEnabled ?? false);
  return {
    compute: {
      enabled,
      scaleDownEnabled,
      minInstanceSize: (scaleDownEnabled && spec?.compute?.minInstanceSize) || undefined,
      maxInstanceSize: (enabled && spec?.compute?.maxInstanceSize) || undefined,
    },
    diskGB: { enabled: diskFlagIn(spec) ?? false },
  };
}

/** The 40 of M40, R40 and M40_NVME. */
export function rankOf(size: string | undefined): number {
  return Number(/\d+/.exec(size ?? '')?.[0]);
}

const classOf = (size: string): string => size.replace(/\d+/, '');

/** Under autoscaling the size is Atlas's to choose, within the bounds. The spec's is only where a cluster starts. */
export function sizeUnder(
  { enabled, minInstanceSize, maxInstanceSize }: Compute,
  asked: string,
  live: string | undefined,
): string {
  if (!enabled) return asked;
  const size = live !== undefined && classOf(live) === classOf(maxInstanceSize ?? asked) ? live : asked;
  if (maxInstanceSize !== undefined && rankOf(size) > rankOf(maxInstanceSize)) return maxInstanceSize;
  if (minInstanceSize !== undefined && rankOf(size) < rankOf(minInstanceSize)) return minInstanceSize;
  return size;
}
