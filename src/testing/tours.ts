export interface Edge<Label> {
  readonly from: string;
  readonly to: string;
  readonly label: Label;
}

export interface TourOptions<Label> {
  /** The edges that must be taken. All by default. */
  readonly wanted?: (edge: Edge<Label>) => boolean;
  /** A tour grows no further than this, once it has taken an edge that no other did. */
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

/** The last edge of a shortest way to each node that can be reached, nearest first. */
function search<Label>(start: string, exits: Map<string, Edge<Label>[]>): Map<string, Edge<Label> | undefined> {
  const arrivals = new Map<string, Edge<Label> | undefined>([[start, undefined]]);
  for (const node of arrivals.keys()) {
    for (const edge of exits.get(node) ?? []) if (!arrivals.has(edge.to)) arrivals.set(edge.to, edge);
  }
  return arrivals;
}

function wayTo<Label>(node: string, arrivals: Map<string, Edge<Label> | undefined>): Edge<Label>[] {
  const way: Edge<Label>[] = [];
  for (let edge = arrivals.get(node); edge; edge = arrivals.get(edge.from)) way.unshift(edge);
  return way;
}

/** Returns the function that gives a shortest way from `start` to a node. */
export function shortestWays<Label>(start: string, edges: readonly Edge<Label>[]): (node: string) => Edge<Label>[] {
  const arrivals = search(start, groupBySource(edges));
  return (node) => wayTo(node, arrivals);
}

/**
 * Walks from `start` that together take every wanted edge that can be reached. Shortest paths to each node miss most
 * edges, and one path per edge repeats its beginning over and over.
 */
export function tours<Label>(
  start: string,
  edges: readonly Edge<Label>[],
  { wanted = () => true, length }: TourOptions<Label>,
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
      const tour = wayTo(node, arrivals);
      let edge: Edge<Label> | undefined = first;
      do {
        tour.push(edge);
        untaken.delete(edge);
        edge = nextFrom(edge.to) ?? exits.get(edge.to)?.find(leadsOn);
      } while (edge && tour.length < length);
      found.push(tour);
    }
  }
  return found;
}
