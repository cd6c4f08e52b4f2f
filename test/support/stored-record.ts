import type { TestNamespace } from '../../src/testing/index.ts';

const RECORD = 'stateward.dev/record';

export async function recordOf(ns: TestNamespace, kind, name: string) {
  return JSON.parse((await ns.get(kind, name)).metadata.annotations![RECORD]);
}

/** Edits the record as anyone may who can edit the object. `annotations` are set in the same write. */
export async function editRecord(ns: TestNamespace, kind, name: string, changes: object, annotations = {}) {
  const record = JSON.stringify({ ...(await recordOf(ns, kind, name)), ...changes });
  return ns.annotate(kind, name, { [RECORD]: record, ...annotations });
}
