import type { Cause } from '../../../machines/lifecycle.types.ts';
import type { KubeObject } from '../../kubernetes/types.ts';
import type { Policy } from '../../api/conventions.ts';
import type { Kind } from '../../api/kind.ts';

/** What an object asks for, from our annotations and its kind's own conventions. */
export interface Controls {
  /** `deletion-policy: keep`, `management: observe` or the kind's skip: deleting the object frees it at once. */
  readonly letGo: boolean;
  readonly watchOnly: boolean;
  readonly skip: boolean;
  readonly paused: Cause | undefined;
  /** Why deletion is held. */
  readonly held: Cause | undefined;
  /** The kind's own policy says keep, and no annotation of ours overrides it. */
  readonly keep: boolean;
  /** `deletion-policy: delete`. */
  readonly forced: boolean;
  readonly recreate: boolean;
  /** `stateward.dev/adopt`, which also takes what another installation marked. */
  readonly seize: boolean;
  readonly adopt: boolean;
}

export const WAY_OUT =
  'To let the object go and leave its resource, annotate it with stateward.dev/deletion-policy=keep.';

export const annotationOf = ({ metadata }: KubeObject, name: string): string | undefined =>
  metadata.annotations?.[`stateward.dev/${name}`];

function mistyped(name: string, value: string | undefined, allowed: readonly string[]): Cause | undefined {
  if (value === undefined || allowed.includes(value)) return undefined;
  const message = `The annotation stateward.dev/${name} is ${JSON.stringify(value)}. Set it to one of: ${allowed.join(', ')}.`;
  return { reason: 'UnknownPolicy', message };
}

const NAMES = ['adopt', 'deletion-policy', 'ignore-fields', 'management', 'on-missing', 'reconcile-at'];
const KNOWN = new Set([...NAMES, 'owner', 'record'].map((name) => `stateward.dev/${name}`));

/** It may have been meant to keep the resource, or to pause. */
function misnamed({ metadata }: KubeObject): Cause | undefined {
  const key = Object.keys(metadata.annotations ?? {}).find((it) => /^stateward(\.\w+)?\//i.test(it) && !KNOWN.has(it));
  if (key === undefined) return undefined;
  const message = `The annotation ${key} is unknown. Remove it, or name it stateward.dev/ and one of: ${NAMES.join(', ')}.`;
  return { reason: 'UnknownPolicy', message };
}

const because = (reason: string, message: string | undefined): Cause | undefined =>
  message === undefined ? undefined : { reason, message };

/** Where a name or a value is mistyped, the reading that changes least wins. */
export function controlsOf(kind: Pick<Kind, 'onMissing'>, object: KubeObject, own: Policy): Controls {
  const deletion = annotationOf(object, 'deletion-policy');
  const management = annotationOf(object, 'management');
  const paused =
    misnamed(object) ??
    mistyped('management', management, ['full', 'observe', 'paused']) ??
    because(
      'Paused',
      management === 'paused' ? 'Paused by stateward.dev/management. Remove it to go on.' : own.pausedBy,
    );
  const unknown =
    mistyped('deletion-policy', deletion, ['keep', 'delete']) ??
    because(
      'UnknownPolicy',
      deletion === undefined && typeof own.deletion === 'object' ? own.deletion.unknown : undefined,
    );
  const seize = annotationOf(object, 'adopt') === 'true';
  return {
    letGo: deletion === 'keep' || management === 'observe' || own.skip === true,
    watchOnly: management === 'observe',
    skip: own.skip === true,
    paused,
    held: paused ?? because('DeletionProtected', own.protectedBy) ?? unknown,
    keep: deletion === undefined && own.deletion === 'keep',
    forced: deletion === 'delete',
    recreate: (annotationOf(object, 'on-missing') ?? kind.onMissing ?? 'recreate') === 'recreate',
    seize,
    adopt: seize || own.adopt === true,
  };
}

/** The unimplemented fields that `stateward.dev/ignore-fields` does not acknowledge, by path or by any one name in it. */
export function unacknowledged(object: KubeObject, fields: readonly string[]): Cause | undefined {
  const ignored = (annotationOf(object, 'ignore-fields') ?? '')
    .split(',')
    .map((it) => it.trim().replace(/^spec\./, ''));
  const left = fields.filter((field) => !ignored.some((name) => `.${field}.`.includes(`.${name}.`)));
  if (left.length === 0) return undefined;
  return {
    reason: 'UnsupportedFields',
    message:
      `Everything else is applied, but these fields are not implemented: ${left.map((it) => `spec.${it}`).join(', ')}. ` +
      `Remove them, or acknowledge them with the annotation stateward.dev/ignore-fields: "${left.join(',')}".`,
  };
}
