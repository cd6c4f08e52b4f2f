import type { Cause } from '../../machines/lifecycle.types.ts';
import type { Activity, ObjectName, Operator } from '../runtime/activity.ts';
import { indexKey } from '../runtime/cache/dependency-index.ts';

export const HISTORY_LENGTH = 30;
const PAGE_LENGTH = 100;
/** The states that an object goes through in a resync that finds nothing to do. */
const UNEVENTFUL_RESYNC = ['Idle', 'Pending.Resolving', 'Observing.Reading', 'Observing.Publishing'];

interface HistoryEntry {
  readonly at: number;
  readonly state: string;
  readonly cause: Cause | undefined;
}

interface Row {
  readonly key: string;
  readonly object: ObjectName;
  latest: HistoryEntry;
  history: HistoryEntry[];
  lastLookAt?: number;
}

export interface Filter {
  readonly kind: string;
  readonly namespace: string;
  /** A state, or a parent state such as `Deleting`. */
  readonly state: string;
  /** Part of a name. */
  readonly name: string;
  readonly page: number;
}

/** Keeps the current state of each object and its latest transitions, for the dashboard to show. */
export class DashboardState {
  readonly #operator: Pick<Operator, 'object' | 'health'>;
  readonly #rows = new Map<string, Row>();
  #sorted: Row[] | undefined;

  constructor(operator: Pick<Operator, 'object' | 'health'>) {
    this.#operator = operator;
  }

  record(activity: Activity): void {
    if (activity.type !== 'transition' && activity.type !== 'procedure') return;
    const { object } = activity;
    const key = indexKey.object(object.kind, object.namespace, object.name);
    const known = this.#rows.get(key);
    if (activity.type === 'procedure') {
      if (known)
        addToHistory(known, { at: Date.now(), state: `${activity.chart}: ${activity.state}`, cause: undefined });
    } else if (activity.to === undefined) {
      this.#rows.delete(key);
      this.#sorted = undefined;
    } else {
      const latest = { at: Date.now(), state: activity.to, cause: activity.cause };
      const row: Row = known ?? { key, object, latest, history: [] };
      if (!known) this.#sorted = undefined;
      this.#rows.set(key, row);
      addToHistory(row, (row.latest = latest));
    }
  }

  /**
   * Returns one page of the object list. The counts by state ignore the state filter, so each count says how many
   * objects a click on that state would show.
   */
  overview({ kind, namespace, state, name, page }: Filter): object {
    const rows = (this.#sorted ??= [...this.#rows.values()].toSorted((a, b) => (a.key < b.key ? -1 : 1)));
    const counts: Record<string, number> = {};
    const [kinds, namespaces] = [new Set<string>(), new Set<string>()];
    const matching = rows.filter(({ object, latest }) => {
      kinds.add(object.kind);
      if (object.namespace) namespaces.add(object.namespace);
      if (
        (kind && object.kind !== kind) ||
        (namespace && object.namespace !== namespace) ||
        !object.name.includes(name)
      )
        return false;
      counts[latest.state] = (counts[latest.state] ?? 0) + 1;
      return state === '' || latest.state === state || latest.state.startsWith(`${state}.`);
    });
    const pages = Math.max(1, Math.ceil(matching.length / PAGE_LENGTH));
    const shown = Math.min(Math.max(1, page), pages);
    return {
      leading: this.#operator.health().leading,
      counts,
      kinds: [...kinds],
      namespaces: [...namespaces].toSorted(),
      total: matching.length,
      page: shown,
      pages,
      rows: matching.slice((shown - 1) * PAGE_LENGTH, shown * PAGE_LENGTH).map(({ key, object, latest }) => {
        return { key, ...object, state: latest.state, message: latest.cause?.message ?? '' };
      }),
    };
  }

  detail(key: string): object | undefined {
    const row = this.#rows.get(key);
    const view = row && this.#operator.object(row.object.uid);
    if (!view) return undefined;
    const references = view.references.map((other) => ({ key: other, state: this.#rows.get(other)?.latest.state }));
    return { ...view, references, history: row.history.toReversed(), lastLookAt: row.lastLookAt };
  }
}

/** Leaves out a resync that found nothing to do, since those would soon fill the whole history. */
function addToHistory(row: Row, entry: HistoryEntry): void {
  const { history } = row;
  if (entry.state === 'Idle') row.lastLookAt = entry.at;
  if (
    entry.state === 'Idle' &&
    UNEVENTFUL_RESYNC.every((state, index) => history.at(index - UNEVENTFUL_RESYNC.length)?.state === state)
  ) {
    history.length -= UNEVENTFUL_RESYNC.length - 1;
    return;
  }
  history.push(entry);
  if (history.length > HISTORY_LENGTH) history.shift();
}
