/** Requests that the API server has answered, refused ones included. The driver's creates and deletes are left out. */
export interface ApiWrites {
  readonly tenants: number;
  readonly events: number;
}

/** Counts from the API server's own metrics, so that every contender is counted alike. */
export function parseApiWrites(metrics: string): ApiWrites {
  const series = [...metrics.matchAll(/^apiserver_request_total\{(.*)\} (\S+)$/gm)];
  if (series.length === 0) throw new Error('The API server’s metrics have no apiserver_request_total');
  const total = (resource: string, verbs: readonly string[]): number =>
    series
      .filter(([, labels = '']) => labels.includes(`,resource="${resource}"`))
      .filter(([, labels = '']) => verbs.some((verb) => labels.includes(`verb="${verb}"`)))
      .reduce((sum, [, , count]) => sum + Number(count), 0);
  const changes = ['PATCH', 'PUT', 'APPLY'];
  return { tenants: total('pulsartenants', changes), events: total('events', ['POST', ...changes]) };
}
