import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { formatAddress, parseAddress } from '../../../src/monitoring/address.ts';
import { type MonitoringOptions, startMonitoring } from '../../../src/monitoring/server.ts';
import type { Activity, ObjectView } from '../../../src/runtime/activity.ts';
import { freePort } from '../../../src/local-servers/index.ts';

const loopback = { host: '127.0.0.1', port: 0 };
const object = { kind: 'Widget', namespace: 'team-a', name: 'first', uid: 'u-1' };

async function monitor(options: Partial<MonitoringOptions> = {}) {
  const health = { synced: false, leading: false, stopping: false };
  const objects: Partial<ObjectView>[] = [];
  const listeners: ((activity: Activity) => void)[] = [];
  const { addresses, stop } = await startMonitoring({
    operator: {
      health: () => health,
      objects: () => objects as ObjectView[],
      gateDepths: () => ({ vault: 3 }),
      subscribe: (listener) => (listeners.push(listener), () => {}),
    },
    kinds: ['Widget', 'Gadget'],
    healthAddress: loopback,
    metricsAddress: loopback,
    log: pino({ enabled: false }),
    ...options,
  });
  onTestFinished(stop);
  const get = (path: string, init?: RequestInit, at = path) =>
    fetch(`http://${formatAddress(addresses[at]!)}${path}`, init);
  return {
    health,
    objects,
    addresses,
    get,
    emit: (...activities: Activity[]) => activities.forEach((activity) => listeners.forEach((hear) => hear(activity))),
    scrape: async () => (await (await get('/metrics')).text()).split('\n'),
  };
}

test('a replica is ready from when its caches are filled until it stops, also as a standby', async () => {
  const { health, get } = await monitor();
  const probes = async () => [(await get('/healthz')).status, (await get('/readyz')).status];
  expect(await probes()).toEqual([200, 503]);
  health.synced = true;
  expect(await probes()).toEqual([200, 200]);
  health.stopping = true;
  expect(await probes()).toEqual([200, 503]);
});

test('every activity is counted, under no label that names an object', async () => {
  const { emit, scrape, objects, health } = await monitor();
  health.leading = true;
  objects.push({ ...object, phase: 'Idle', ready: true }, { ...object, phase: 'Idle', ready: true });
  emit(
    { type: 'transition', object, from: undefined, to: 'Pending', cause: undefined },
    { type: 'transition', object, from: 'Creating.Claiming', to: 'Creating.Calling', cause: undefined },
    { type: 'transition', object, from: 'Creating.Calling', to: 'Idle', cause: undefined },
    { type: 'ready', object, afterMs: 1500 },
    { type: 'drift', object },
    { type: 'watchRestart', kind: 'Widget' },
    { type: 'actorRestart', kind: 'Widget' },
    { type: 'orphan', kind: 'Widget', message: 'team-a/first' },
    ...[200, 204, 400, 403, 404, 429, 503, undefined].map(
      (status) => ({ type: 'call', provider: 'vault', method: 'GET', status, ms: 250 }) as const,
    ),
  );
  const lines = await scrape();
  expect(lines).toEqual(
    expect.arrayContaining([
      'stateward_objects{kind="Widget",state="Idle",ready="true"} 2',
      'stateward_time_to_ready_seconds_sum{kind="Widget"} 1.5',
      'stateward_drift_total{kind="Widget"} 1',
      'stateward_drift_total{kind="Gadget"} 0',
      'stateward_watch_restarts_total{kind="Widget"} 1',
      'stateward_actor_restarts_total{kind="Widget"} 1',
      'stateward_orphans_total{kind="Widget"} 1',
      'stateward_gate_depth{provider="vault"} 3',
      'stateward_leader 1',
      'stateward_synced 0',
      'stateward_provider_call_duration_seconds_sum{provider="vault",outcome="ok"} 0.5',
      ...['refused', 'denied', 'not_found', 'throttled', 'server_error', 'no_reply'].map(
        (outcome) => `stateward_provider_calls_total{provider="vault",method="GET",outcome="${outcome}"} 1`,
      ),
    ]),
  );
  expect(lines.filter((line) => line.startsWith('stateward_transitions_total'))).toEqual([
    'stateward_transitions_total{kind="Widget",from="Creating",to="Idle"} 1',
  ]);
  expect(lines.join()).not.toMatch(/team-a|"first"|u-1/);

  objects.length = 0;
  expect((await scrape()).filter((line) => line.startsWith('stateward_objects'))).toEqual([]);
});

test('many objects are counted over several turns of the event loop, and once by scrapes that overlap', async () => {
  const { scrape, objects } = await monitor();
  const seenInTurn = new Map<number, number>();
  let turn = 0;
  let ticking = setImmediate(function tick() {
    turn += 1;
    ticking = setImmediate(tick);
  });
  onTestFinished(() => clearImmediate(ticking));
  const view = {
    ...object,
    phase: 'Idle' as const,
    get ready() {
      seenInTurn.set(turn, (seenInTurn.get(turn) ?? 0) + 1);
      return true;
    },
  };
  for (let count = 0; count < 20_000; count++) objects.push(view);
  for (const lines of await Promise.all([scrape(), scrape()])) {
    expect(lines).toContain('stateward_objects{kind="Widget",state="Idle",ready="true"} 20000');
  }
  expect(Math.max(...seenInTurn.values())).toBeLessThanOrEqual(4000);
});

test('each address serves its own paths, and only to GET', async () => {
  const { get } = await monitor({ metricsAddress: { ...loopback, port: await freePort() } });
  expect((await get('/metrics', {}, '/healthz')).status).toBe(404);
  expect((await get('/metrics?x=1', {}, '/metrics')).status).toBe(200);
  expect((await get('/healthz', { method: 'POST' })).status).toBe(405);
});

test('nothing listens unless an address is given', async () => {
  expect((await monitor({ healthAddress: undefined, metricsAddress: undefined })).addresses).toEqual({});
});

test('a port that is taken is named', async () => {
  const taken = (await monitor()).addresses['/healthz']!;
  await expect(monitor({ metricsAddress: taken })).rejects.toThrow(`Cannot serve /metrics on 127.0.0.1:${taken.port}`);
});

test.each([
  [':8080', undefined],
  ['localhost:8080', 'localhost'],
  ['[::1]:8080', '::1'],
])('%s is an address', (text, host) => {
  expect(parseAddress(text)).toEqual({ host, port: 8080 });
  expect(formatAddress(parseAddress(text))).toBe(text);
});

test.each(['', '8080', 'localhost', ':65536', '::1:80', 'http://a:80'])('%j is not an address', (text) => {
  expect(() => parseAddress(text)).toThrow('is not HOST:PORT');
});
