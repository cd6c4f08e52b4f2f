import type { Mutant } from './mutants.ts';

/** Defects that lose or leak a resource through a stale cache, a namesake, a restore or a gateway. */
export const dataLoss: Mutant[] = [
  {
    defect: 'a resource is deleted on what the cache says, without a fresh read',
    file: 'machines/decisions/deletion.ts',
    edits: [{ find: `!verified && { outcome: 'verify' }`, put: 'false' }],
    hunts: ['silent watches', 'a stale standby'].map((cause) => ({
      kind: 'key',
      family: 'stale-cache',
      among: `^${cause}: .* gets the keep annotation$`,
      reason: 'G12 .*was to stay',
    })),
  },
  {
    defect: 'a namesake deletes a resource that its earlier holder was to keep',
    file: 'machines/decisions/deletion.ts',
    edits: [{ find: 'if (keptFor === undefined || policy.forceDelete) return undefined;', put: 'return undefined;' }],
    hunts: ['the keep annotation', "the kind's keep policy"].map((policy) => ({
      kind: 'tenant',
      family: 'namesake',
      among: `${policy}, namesake in the same namespace with adoption of existing resources: the holder is deleted first`,
      reason: 'G12 .*was to stay',
    })),
  },
  {
    defect: 'a resource is handed over to another namespace unasked',
    file: 'machines/decisions/succession.ts',
    edits: [{ find: 'if (!inSameNamespace(other, facts)) return other.asksToAdopt && other.wouldManage;', put: '' }],
    hunts: [
      {
        kind: 'tenant',
        family: 'namesake',
        among: 'no keep policy, namesake in another namespace with no right to adopt: the holder is deleted first',
        reason: 'G12 .*had no right to it',
      },
    ],
  },
  {
    defect: 'an object whose credentials are refused inherits the resource',
    file: 'machines/decisions/succession.ts',
    edits: [
      {
        find: `|| other.access !== 'proven' || !other.fits) return false;`,
        put: `) return false; if (other.access !== 'proven') return true;`,
      },
    ],
    hunts: [{ kind: 'tenant', family: 'no-access', among: 'newer, in another namespace', reason: 'G13' }],
  },
  {
    defect: 'after a restore, a key that has vanished is silently made again',
    file: 'machines/decisions/observation.ts',
    edits: [
      {
        find: `claim?.state === 'held' || heldBeforeRestore`,
        put: `claim?.state === 'held' && claim.source !== 'restored'`,
      },
    ],
    hunts: [
      {
        kind: 'key',
        family: 'restore',
        among: 'manifests only: the resource is absent, on-missing is stall',
        reason: 'G12 .*a restore hid a loss',
      },
    ],
  },
  {
    defect: "a gateway's 404 is taken to mean that the resource is gone",
    file: 'src/providers/pulsar/connection/replies.ts',
    edits: [{ find: 'return subject.test(reason) && IS_MISSING.test(reason);', put: 'return reply.status === 404;' }],
    hunts: [
      { kind: 'tenant', family: 'gateway', among: '^delete: every call gets a JSON 404', reason: 'G1 .*was released' },
      { kind: 'tenant', family: 'gateway', among: '^at rest: every call gets a JSON 404', reason: 'G5' },
    ],
  },
  {
    defect: "a proxy's 408 or 499 is taken to mean that a create was refused",
    file: 'src/runtime/http/provider-client.ts',
    edits: [{ find: '&& status !== 408 && status !== 499', put: '' }],
    hunts: [408, 499].map((status) => ({
      kind: 'widget',
      family: 'gateway',
      among: `^create: a write takes effect and gets ${status}`,
      reason: 'G[12] ',
    })),
  },
];
