import { apiVersionOf, namespaceFor, secrets } from '../../kubernetes/resources.ts';
import type { ResourceType } from '../../kubernetes/types.ts';
import { indexKey } from '../../runtime/cache/dependency-index.ts';
import { type ReadOptions, readManifests } from './files.ts';
import type { NamespacedManifest } from './dry-run-client.ts';

export interface SelectOptions extends Omit<ReadOptions, 'wanted'> {
  readonly types: readonly ResourceType[];
  /** The namespace for manifests that name none. */
  readonly namespace: string;
}

/** Returns a warning for a type that is not planned but has the kind or the API group of one that is. */
function warningAbout(apiVersion: string, kind: string, types: readonly ResourceType[]): string | undefined {
  const meant = types.find((type) => type.kind.toLowerCase() === kind.toLowerCase());
  if (meant) return `is not planned. Did you mean ${apiVersionOf(meant)} ${meant.kind}?`;
  const isOurGroup = types.some(({ group }) => apiVersion.startsWith(`${group}/`));
  return isOurGroup ? 'is mistyped or not implemented, so it is not planned' : undefined;
}

/**
 * Reads the manifests of these types and of Secrets. It warns of anything left out that the user may have meant to
 * plan.
 */
export async function selectManifests(
  paths: readonly string[],
  { types, namespace, ...reading }: SelectOptions,
): Promise<{ manifests: NamespacedManifest[]; warnings: string[] }> {
  const known = new Set([secrets, ...types].map((type) => `${apiVersionOf(type)} ${type.kind}`));
  const seen = new Set<string>();
  const warnings: string[] = [];
  const found = await readManifests(paths, {
    ...reading,
    wanted(apiVersion, kind, source) {
      const name = `${apiVersion} ${kind}`;
      const warning = known.has(name) || seen.has(name) ? undefined : warningAbout(apiVersion, kind, types);
      if (warning) warnings.push(`${source}: ${name} ${warning}`);
      seen.add(name);
      return known.has(name);
    },
  });
  // A failed `helm template` pipes in nothing, and that must not look like a plan without changes.
  if (seen.size === 0) {
    throw new Error(
      `There is no object in ${paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ')}.`,
    );
  }

  const manifests = new Map<string, NamespacedManifest>();
  for (const { source, object } of found) {
    const type = types.find(({ kind }) => kind === object.kind) ?? secrets;
    const placed = { source, object, namespace: namespaceFor(type, object.metadata.namespace || namespace) };
    const key = indexKey.object(object.kind, placed.namespace, object.metadata.name);
    const earlier = manifests.get(key);
    if (earlier) warnings.push(`${source}: ${key.replace('/', ' ')} replaces the one at ${earlier.source}`);
    manifests.set(key, placed);
  }
  return { manifests: [...manifests.values()], warnings };
}
