import { isKubeError } from '../kubernetes/errors.ts';
import { isClusterScoped } from '../kubernetes/resources.ts';
import type { KubeClient, KubeObject, ResourceType, Scope } from '../kubernetes/types.ts';

const PAGE_SIZE = 500;

/** Every object of a type in these namespaces, or in all. A type whose CRD is not installed has none. */
export async function listObjects(
  kube: KubeClient,
  type: ResourceType,
  { namespaces, ...scope }: Omit<Scope, 'namespace'> & { readonly namespaces?: readonly string[] | undefined } = {},
): Promise<KubeObject[]> {
  const objects: KubeObject[] = [];
  try {
    for (const namespace of namespaces && !isClusterScoped(type) ? new Set(namespaces) : [undefined]) {
      let next: string | undefined;
      do {
        const page = await kube.list(type, { ...scope, namespace, limit: PAGE_SIZE, continue: next });
        objects.push(...page.items);
        next = page.continue;
      } while (next !== undefined);
    }
  } catch (error) {
    if (!isKubeError(error, 'MissingResourceType')) throw error;
  }
  return objects;
}
