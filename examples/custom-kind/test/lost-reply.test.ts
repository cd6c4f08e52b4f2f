import { openCluster } from 'stateward/testing';
import { afterAll, expect, test } from 'vitest';
import { kvEngine } from '../src/kv-engine.ts';
import { address, token } from './vault.ts';

const cluster = await openCluster({ kinds: [kvEngine] });
afterAll(cluster.close);

test('an engine is mounted once, though the reply is lost', () =>
  cluster.inNamespace(async (namespace) => {
    const operator = await namespace.startOperator({ settings: { vault: { address, token } } });
    operator.faults.loseReply({ method: 'POST' });
    await namespace.apply(kvEngine, 'app', { maxVersions: 3 });
    await namespace.untilReady(kvEngine, 'app');
    expect(operator.providerWrites().filter(({ url }) => url.includes('/sys/mounts/'))).toHaveLength(1);
    expect(operator.statesOf('KvEngine', 'app')).toContain('Retrying');
  }));
