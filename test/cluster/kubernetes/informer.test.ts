import { describe, expect, test } from 'vitest';
import { KubeError } from '../../../src/kubernetes/errors.ts';
import { type InformerOptions, startInformer } from '../../../src/kubernetes/informer.ts';
import { customResourceDefinitions, qualifiedName } from '../../../src/kubernetes/resources.ts';
import type { KubeClient } from '../../../src/kubernetes/types.ts';
import { configMaps, installCrd, newType, recordingLog, sharedCluster } from '../../support/kubernetes/cluster.ts';
import { eventually } from '../../support/kubernetes/eventually.ts';

const cluster = await sharedCluster();
const { admin } = cluster;

/** Starts an informer in a new namespace that holds these ConfigMaps, and writes down what it reports. */
async function follow(
  names: string[],
  { ignoresRelists = false, ...options }: Partial<InformerOptions> & { ignoresRelists?: boolean } = {},
) {
  const namespace = await cluster.newNamespace();
  const type = options.type ?? configMaps;
  const create = (name: string) => admin.create(type, namespace, { metadata: { name } });
  for (const name of names) await create(name);
  const seen: string[] = [];
  let isListed = false;
  const failures: string[] = [];
  const { log, lines } = recordingLog();
  const informer = startInformer({
    client: admin,
    type,
    scope: { namespace },
    log,
    onObject: ({ metadata }) => seen.push(`object ${metadata.name}`),
    onGone: ({ name }) => seen.push(`gone ${name}`),
    onSynced: () => {
      if (!(isListed && ignoresRelists)) seen.push('synced');
      isListed = true;
    },
    onMissing: () => {
      seen.push('missing');
      isListed = false;
    },
    onFailure: ({ reason }) => failures.push(reason),
    ...options,
  });
  cluster.closeLater(informer.stop);
  return {
    informer,
    failures,
    lines,
    create,
    edit: (name: string) => admin.patch(type, { namespace, name }, { data: { edited: 'yes' } }),
    remove: (name: string) => admin.delete(type, { namespace, name }),
    /** Waits for exactly these reports, then forgets them. */
    async reports(...expected: string[]) {
      await eventually(() => expect(seen).toEqual(expected));
      seen.length = 0;
    },
  };
}

const inPagesOf = (limit: number, client: KubeClient): KubeClient => ({
  ...client,
  list: (type, options) => client.list(type, { ...options, limit }),
});

describe.concurrent('informer', () => {
  test('delivers every page, then each change', async () => {
    const run = await follow(['a', 'b', 'c'], { client: inPagesOf(2, admin) });
    await run.reports('object a', 'object b', 'object c', 'synced');
    await run.edit('b');
    await run.remove('a');
    await run.create('d');
    await run.reports('object b', 'gone a', 'object d');
  });

  test('resumes a watch that the server ended, with no list and no repeat', async () => {
    let restarts = 0;
    const run = await follow(['a'], { watchTimeoutSeconds: 2, onRestart: () => (restarts += 1) });
    await run.reports('object a', 'synced');
    await run.create('b');
    await eventually(() => expect(restarts).toBeGreaterThan(0));
    await run.create('c');
    await run.reports('object b', 'object c');
  });

  test('gives up on a watch that forwards nothing, and catches up', async () => {
    const { client, network } = await cluster.behindNetwork();
    const run = await follow([], { client, watchTimeoutSeconds: 2 });
    await run.reports('synced');
    await run.create('a');
    await run.reports('object a');
    network.silence();
    network.heal();
    await run.create('b');
    await run.reports('object b');
    expect(run.failures).toContain('DeadlineExceeded');
  });

  test('after a 410, delivers what changed, what was replaced and what vanished, and nothing else', async () => {
    let expire = () => {};
    const expired = new Promise<void>((resolve) => (expire = resolve));
    let watches = 0;
    const watch: KubeClient['watch'] = async (type, options, onEvent) => {
      if (watches++ > 0) return admin.watch(type, options, onEvent);
      await expired;
      // No watch cache reaches back to the cluster's first version, so the server itself answers 410.
      return admin.watch(type, { ...options, resourceVersion: '1' }, onEvent);
    };
    const type = newType();
    await installCrd(admin, type);
    const run = await follow(['changed', 'replaced', 'same', 'vanished'], { type, client: { ...admin, watch } });
    await run.reports('object changed', 'object replaced', 'object same', 'object vanished', 'synced');
    await run.edit('changed');
    await run.remove('replaced');
    await run.create('replaced');
    await run.remove('vanished');
    expire();
    await run.reports('object changed', 'gone replaced', 'object replaced', 'gone vanished', 'synced');
    expect(run.failures).toEqual([]);
  });

  test('takes nothing for vanished when a list fails halfway', async () => {
    const paged = inPagesOf(1, admin);
    let lists = 0;
    let watches = 0;
    const client: KubeClient = {
      ...admin,
      list: (type, options) =>
        ++lists === 4 ? Promise.reject(new KubeError(500, 'InternalError', 'no')) : paged.list(type, options),
      watch: (...call) =>
        ++watches === 1 ? Promise.reject(new KubeError(410, 'Expired', 'old')) : admin.watch(...call),
    };
    const run = await follow(['a', 'b'], { client });
    await run.reports('object a', 'object b', 'synced', 'synced');
    expect(run.failures).toEqual(['InternalError']);
  });

  test('waits for its CRD, and recovers when the CRD is replaced', async () => {
    const type = newType();
    // The watch cache of a new CRD may start after the version of our first list, and then asks for another list.
    const run = await follow([], { type, ignoresRelists: true });
    await run.reports('missing');
    await installCrd(admin, type);
    await run.reports('synced');
    await run.create('a');
    await run.reports('object a');
    await admin.delete(customResourceDefinitions, { name: qualifiedName(type) });
    await run.reports('gone a', 'missing');
    await installCrd(admin, type);
    await run.reports('synced');
    await run.create('a');
    await run.reports('object a');
  });

  test('outlives a handler that throws', async () => {
    const run = await follow(['a'], {
      onObject() {
        throw new Error('a bug');
      },
    });
    await run.reports('synced');
    await run.remove('a');
    await run.reports('gone a');
    expect(run.lines).toMatchObject([{ msg: 'An informer handler failed' }]);
  });

  test('calls no handler once stopped, even in the middle of a page', async () => {
    const delivered: string[] = [];
    const run = await follow(['a', 'b'], {
      onObject({ metadata }) {
        delivered.push(metadata.name);
        run.informer.stop();
      },
    });
    await eventually(() => expect(delivered).not.toEqual([]));
    expect(delivered).toEqual(['a']);
    await run.reports();
  });
});
