import type { KubeObject } from '../../../api/index.ts';
import { keyDefinition } from '../schemas.ts';
import { appliedSpecOf } from './observe.ts';

const REPLACING_FIELDS = ['engine', 'type', 'exportable', 'allowPlaintextBackup'] as const;

/** heist destroys and recreates a key when one of these fields differs from `status.appliedSpec`. */
export function recreationRisks(object: KubeObject): string[] {
  const applied = appliedSpecOf(object);
  const spec = keyDefinition.spec.safeParse(object.spec).data;
  if (applied === undefined || spec === undefined) return [];
  return REPLACING_FIELDS.filter((field) => (spec[field] ?? false) !== (applied[field] ?? false)).map(
    (field) =>
      `heist would destroy and recreate the key, because spec.${field} differs from status.appliedSpec. ` +
      `Set it back to ${JSON.stringify(applied[field] ?? false)}.`,
  );
}
