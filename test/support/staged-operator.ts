/** As much of an operator as the dashboard reads, with transitions that a test makes up. */
export function stagedOperator() {
  const listeners = new Set<(activity) => void>();
  const views = new Map<string, object>();
  return {
    listeners,
    subscribe: (listener) => (listeners.add(listener), () => listeners.delete(listener)),
    health: () => ({ synced: true, leading: true, stopping: false }),
    object: (uid) => views.get(uid),
    move(name: string, to: string | undefined, view: { namespace?: string; cause?: object; procedure?: object } = {}) {
      const object = { kind: 'Widget', namespace: view.namespace ?? 'a', name, uid: name };
      views.set(name, { ...object, state: to, conditions: [], references: [], changes: [], ...view });
      for (const listener of listeners) listener({ type: 'transition', object, to, cause: view.cause });
    },
  };
}
