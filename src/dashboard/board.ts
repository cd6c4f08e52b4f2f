import type { Cause } from '../../machines/lifecycle.types.ts';
import type { Activity, ObjectName, Operator } from '../runtime/activity.ts';
import { indexKey } from '../runtime/cache/dependency-index.ts';

export const HISTORY_LENGTH = 30;
const PAGE_LENGTH = 100;
/** The states of a pass that finds nothing to do. */
const ROUTINE = ['Idle', 'Pending.Resolving', 'Observing.Reading', 'Observing.Publishing'];

interface Moment {
  readonly at: number;
  readonly state: string;
  readonly cause: Cause | undefined;
}

interface Row {
  readonly key: string;
  readonly object: ObjectName;
  latest: Moment;
  history: Moment[];
  lastLookAt?: number;
}

export interface Filter {
  readonly kind: string;
  readonly namespace: string;
  /** A state, or the group that it is in. */
  readonly state: string;
  /** Part of a name. */
  readonly name: string;
  readonly page: number;
}

/** What the dashboard knows: where each object is, and a bounded history of how it got there. */
export class Board {
  readonly #operator: Pick<Operator, 'object' | 'health'>;
  readonly #rows = new Map<string, Row>();
  #sorted: Row[] | undefined;

  constructor(operator: Pick<Operator, 'object' | 'health'>) {
    this.#operator = operator;
  }

  note(activity: Activity): void {
    if (activity.type !== 'transition' && activity.type !== 'procedure') return;
    const { object } = activity;
    const key = indexKey.object(object.kind, object.namespace, object.name);
    const known = this.#rows.get(key);
    if (activity.type === 'procedure') {
      if (known) remember(known, { at: Date.now(), state: `${activity.chart}: ${activity.state}`, cause: undefined });
    } else if (activity.to === undefined) {
      this.#rows.delete(key);
      this.#sorted = undefined;
    } else {
      const latest = { at: Date.now(), state: activity.to, cause: activity.cause };
      const row: Row = known ?? { key, object, latest, history: [] };
      if (!known) this.#sorted = undefined;
      this.#rows.set(key, row);
      remember(row, (row.latest = latest));
    }
  }

  /** One page of the list. The counts follow every filter but the state's, so that they show what a click would find. */
  overview({ kind, namespace, state, name, page }: Filter): object {
    const rows = (this.#sorted ??= [...this.#rows.values()].toSorted((a, b) => (a.key < b.key ? -1 : 1)));
    const counts: Record<string, number> = {};
    const [kinds, namespaces] = [new Set<string>(), new Set<string>()];
    const matching = rows.filter(({ object, latest }) => {
      kinds.add(object.kind);
      namespaces.add(object.namespace);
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

/** A resync that found nothing to do is dropped, or it would push out what is worth seeing. */
function remember(row: Row, moment: Moment): void {
  const { history } = row;
  if (moment.state === 'Idle') row.lastLookAt = moment.at;
  if (moment.state === 'Idle' && ROUTINE.every((state, index) => history.at(index - ROUTINE.length)?.state === state)) {
    history.length -= ROUTINE.length - 1;
    return;
  }
  history.push(moment);
  if (history.length > HISTORY_LENGTH) history.shift();
}
