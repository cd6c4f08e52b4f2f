/** Read on every request, so they can be changed while the simulator runs. */
export interface AtlasSettings {
  /** How long a cluster stays CREATING, UPDATING or DELETING. Default 100. */
  provisioningMs: number;
  /** How long a change of users or of the access list stays PENDING. Default: a quarter of `provisioningMs`. */
  rolloutMs: number;
  /** How long a resumed cluster cannot be paused (an hour in Atlas). Default: twice `provisioningMs`. */
  resumeCooldownMs: number;
  /** Default 500, as in Atlas. Lower it to spread a short list over several pages. */
  maxPageSize: number;
  /** Default 25, as in Atlas. */
  maxClustersPerProject: number;
  /** Default 100, as in Atlas. */
  maxUsersPerProject: number;
  /** Requests in every token bucket. Default: what Atlas reports for each set of endpoints. */
  rateLimitCapacity: number | undefined;
  /** How long an empty bucket takes to fill. Default 1,000. */
  rateLimitRefillMs: number;
  /** Default 3,600, as in Atlas. */
  tokenLifetimeSeconds: number;
  /** After this a digest nonce is answered with `stale=true`. Default 300,000. */
  nonceLifetimeMs: number;
}

export function withDefaults(given: Partial<AtlasSettings>): AtlasSettings {
  const provisioningMs = given.provisioningMs ?? 100;
  return {
    provisioningMs,
    rolloutMs: given.rolloutMs ?? provisioningMs / 4,
    resumeCooldownMs: given.resumeCooldownMs ?? provisioningMs * 2,
    maxPageSize: given.maxPageSize ?? 500,
    maxClustersPerProject: given.maxClustersPerProject ?? 25,
    maxUsersPerProject: given.maxUsersPerProject ?? 100,
    rateLimitCapacity: given.rateLimitCapacity,
    rateLimitRefillMs: given.rateLimitRefillMs ?? 1000,
    tokenLifetimeSeconds: given.tokenLifetimeSeconds ?? 3600,
    nonceLifetimeMs: given.nonceLifetimeMs ?? 300_000,
  };
}
