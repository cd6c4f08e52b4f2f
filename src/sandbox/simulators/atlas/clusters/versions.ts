export const DEFAULT_VERSION = '8.0';
export const CONTINUOUS_VERSION = '8.2';

/** The release that a cluster on this major version runs. */
export function fullVersion(major: string): string {
  return `${major}.16`;
}
