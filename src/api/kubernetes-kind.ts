import type { Connection, SpecContext } from './context.ts';
import type { StatusPart } from './conventions.ts';
import { defineReferenceKind, type Kind, type ReferenceKind } from './kind.ts';
import type { Outputs } from './outputs.ts';

/** A kind that makes Kubernetes objects and has no external resource. */
export interface KubernetesKind<Spec, Settings, Session> extends Omit<ReferenceKind<Spec, Settings, Session>, 'probe'> {
  /** One entry for each type of object that it makes. They are applied in this order. */
  readonly owns: readonly Outputs<SpecContext<Spec, unknown, Session, Connection>, unknown, Session>[];
  /**
   * Returns the kind's own status fields. It is called before a reconcile writes the outputs. It may use `readOutput`,
   * and is then called again when someone else changes that output.
   */
  status?(context: SpecContext<Spec, unknown, Session, Connection>): StatusPart | Promise<StatusPart>;
}

/** Describes a kind that only makes Kubernetes objects. They are deleted with their owner, unless its policy is `keep`. */
export function defineKubernetesKind<Spec, Settings, Session>(
  kind: KubernetesKind<Spec, Settings, Session>,
): Kind<Spec, unknown, Settings, Session, Connection, StatusPart> {
  return {
    ...defineReferenceKind(kind),
    owns: kind.owns,
    async observe(context) {
      const { spec } = context;
      const part = spec === undefined ? undefined : await kind.status?.({ ...context, spec });
      return { exists: true, owner: 'us', state: part ?? {} };
    },
  };
}
