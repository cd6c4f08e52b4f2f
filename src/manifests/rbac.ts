import { customResourceDefinitions, events, qualifiedName, secrets } from '../kubernetes/resources.ts';
import type { ResourceType } from '../kubernetes/types.ts';
import type { Kind } from '../api/kind.ts';

export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly verbs: readonly string[];
}

export interface Rights {
  /** Needed wherever the kinds' objects live: in a ClusterRole, or in a Role for each namespace. */
  readonly namespaced: readonly PolicyRule[];
  /** Lets the operator see that a CRD is being deleted, and keep the resources of the objects that go with it. */
  readonly clusterWide: readonly PolicyRule[];
}

const READ = ['get', 'list', 'watch'];
const VERBS = [...READ, 'create', 'patch', 'delete'];

interface Grant {
  readonly type: Pick<ResourceType, 'group' | 'plural'>;
  readonly verbs: readonly string[];
}

function grantsOf({ type, readsSecrets, outputs }: Kind): Grant[] {
  return [
    { type, verbs: [...READ, 'patch'] },
    { type: { group: type.group, plural: `${type.plural}/status` }, verbs: ['patch'] },
    { type: events, verbs: ['create', 'patch'] },
    ...(readsSecrets ? [{ type: secrets, verbs: READ }] : []),
    ...(outputs ? [{ type: outputs.type, verbs: VERBS }] : []),
  ];
}

/** One rule for each API group and set of verbs. */
function rulesOf(grants: readonly Grant[]): PolicyRule[] {
  const rules = new Map<string, { apiGroups: string[]; resources: string[]; verbs: string[] }>();
  for (const { group, plural } of grants.map(({ type }) => type)) {
    const granted = grants.filter(({ type }) => type.group === group && type.plural === plural);
    const verbs = VERBS.filter((verb) => granted.some((grant) => grant.verbs.includes(verb)));
    const key = `${group} ${verbs.join()}`;
    const rule = rules.get(key) ?? { apiGroups: [group], resources: [], verbs };
    if (!rule.resources.includes(plural)) rule.resources.push(plural);
    rules.set(key, rule);
  }
  return [...rules.values()];
}

/** The rights that running these kinds takes, beside those on the Lease and on the namespace `kube-system`. */
export function rightsOf(kinds: readonly Kind[]): Rights {
  return {
    namespaced: rulesOf(kinds.flatMap(grantsOf)),
    clusterWide: [
      {
        apiGroups: [customResourceDefinitions.group],
        resources: [customResourceDefinitions.plural],
        resourceNames: kinds.map(({ type }) => qualifiedName(type)),
        verbs: ['list', 'watch'],
      },
    ],
  };
}
