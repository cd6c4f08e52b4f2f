export interface Edge<Label> {
  readonly from: string;
  readonly to: string;
  readonly label: Label;
}

export interface CoveringOptions<Label> {
  /** The edges that must be taken. By default, all must. */
  readonly wanted?: (edge: Edge<Label>) => boolean;
  /** A path stops growing at this length, once it has taken an edge that no other path took. */
  readonly length: number;
}

function groupBySource<Label>(edges: readonly Edge<Label>[]): Map<string, Edge<Label>[]> {
  const groups = new Map<string, Edge<Label>[]>();
  for (const edge of edges) {
    const group = groups.get(edge.from) ?? [];
    groups.set(edge.from, group);
    group.push(edge);
  }
  return groups;
}

/** Maps each reachable node, nearest first, to the last edge of a shortest path to it. */
function search<Label>(start: string, exits: Map<string, Edge<Label>[]>): Map<string, Edge<Label> | undefined> {
  const arrivals = new Map<string, Edge<Label> | undefined>([[start, undefined]]);
  for (const node of arrivals.keys()) {
    for (const edge of exits.get(node) ?? []) if (!arrivals.has(edge.to)) arrivals.set(edge.to, edge);
  }
  return arrivals;
}

function pathTo<Label>(node: string, arrivals: Map<string, Edge<Label> | undefined>): Edge<Label>[] {
  const path: Edge<Label>[] = [];
  for (let edge = arrivals.get(node); edge; edge = arrivals.get(edge.from)) path.unshift(edge);
  return path;
}

/** Returns a function that gives a shortest path from `start` to any node. */
export function shortestPaths<Label>(start: string, edges: readonly Edge<Label>[]): (node: string) => Edge<Label>[] {
  const arrivals = search(start, groupBySource(edges));
  return (node) => pathTo(node, arrivals);
}

/**
 * Returns paths from `start` that together take every wanted edge that is reachable. Shortest paths to each node would
 * miss most edges, and one path for each edge would repeat the same first steps many times.
 */
export function coveringPaths<Label>(
  start: string,
  edges: readonly Edge<Label>[],
  { wanted = () => true, length }: CoveringOptions<Label>,
): Edge<Label>[][] {
  const exits = groupBySource(edges);
  const arrivals = search(start, exits);
  const untaken = new Set(edges.filter(wanted));
  const untakenFrom = (node: string): Edge<Label>[] => exits.get(node)?.filter((edge) => untaken.has(edge)) ?? [];
  const leadsOn = (edge: Edge<Label>): boolean => untakenFrom(edge.to).some((next) => next !== edge);
  const nextFrom = (node: string): Edge<Label> | undefined => {
    const choices = untakenFrom(node);
    return choices.find((edge) => edge.to === node) ?? choices.find(leadsOn) ?? choices[0];
  };

  const found: Edge<Label>[][] = [];
  for (const node of arrivals.keys()) {
    for (let first = nextFrom(node); first; first = nextFrom(node)) {
      const path = pathTo(node, arrivals);
      let edge: Edge<Label> | undefined = first;
      do {
        path.push(edge);
        untaken.delete(edge);
        edge = nextFrom(edge.to) ?? exits.get(edge.to)?.find(leadsOn);
      } while (edge && path.length < length);
      found.push(path);
    }
  }
  return found;
}
