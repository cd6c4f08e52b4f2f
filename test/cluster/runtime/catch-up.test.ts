import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { namespaces } from '../../../src/kubernetes/resources.ts';
import { patchObject } from '../../../src/runtime/record/metadata-patch.ts';
import { openReadOnlyManager } from '../../../src/runtime/read-only-manager.ts';
import { openCluster } from '../../../src/testing/index.ts';
import { widget } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: [widget], own: true });
afterAll(cluster.close);

const namespace = 'default';
const { type } = widget;
const names = Array.from({ length: 501 }, (_, index) => `w${index}`);
await Promise.all(names.map((name) => cluster.kube.create(type, namespace, { metadata: { name }, spec: { name } })));

let edits = 0;
/** Returns the value that the object's annotation then has. */
async function edit(name) {
  const value = String((edits += 1));
  await cluster.kube.patch(type, { namespace, name }, { metadata: { annotations: { edit: value } } });
  return value;
}

/**
 * A cache that has caught up once, after which its watch has delivered a change. `link` shapes what it hears from the
 * API server. Another object is edited after each question for the resourceVersion, as in a mass deletion.
 */
async function openCache() {
  const link = { delayMs: 0, version: undefined, patchReply: undefined, isQuiet: false, listsFail: false };
  const limits = [];
  const kube = {
    ...cluster.kube,
    async list(listed, options) {
      if (link.listsFail && options.limit !== 1) throw new Error('The list failed.');
      const page = await cluster.kube.list(listed, options);
      limits.push(options.limit);
      if (options.limit !== 1) return page;
      if (!link.isQuiet) await edit('w0');
      return { ...page, resourceVersion: link.version ?? page.resourceVersion };
    },
    watch: (watched, options, onEvent) =>
      cluster.kube.watch(watched, options, (event) => void setTimeout(() => onEvent(event), link.delayMs).unref()),
    async patch(...args) {
      const object = await cluster.kube.patch(...args);
      await link.patchReply?.();
      return object;
    },
  };
  const { manager, synced } = openReadOnlyManager({ kube, kinds: [widget] });
  onTestFinished(() => manager.close());
  await synced;
  const cached = (name) => manager.cache.withKey(`Widget/${namespace}/${name}`);
  const editOf = (name) => cached(name).metadata.annotations?.['edit'];
  /** Resolves with the page sizes that it asked for. */
  async function catchUp() {
    limits.length = 0;
    await manager.runtimeOf(widget).catchUp.after(performance.now());
    return [...limits];
  }
  expect(await catchUp()).toEqual([500, 500]);
  const value = await edit('w0');
  await vi.waitUntil(() => editOf('w0') === value, 30_000);
  return { manager, link, cached, editOf, catchUp, limits };
}

/** Keeps the wait for the watch from running out on a busy machine. */
function slowTheClock() {
  const now = performance.now.bind(performance);
  const slowed = vi.spyOn(performance, 'now').mockImplementation(() => now() / 20);
  onTestFinished(() => slowed.mockRestore());
}

test('while many objects keep changing, it waits for a late watch and lists nothing', async () => {
  slowTheClock();
  const { link, editOf, catchUp } = await openCache();
  link.delayMs = 500;
  const value = await edit('w1');
  expect([await catchUp(), editOf('w1')]).toEqual([[1], value]);
});

test('it lists each time while the watch is silent', async () => {
  const { link, editOf, catchUp } = await openCache();
  link.delayMs = 3_600_000;
  const first = await edit('w1');
  expect([await catchUp(), editOf('w1')]).toEqual([[1, 500, 500], first]);
  const second = await edit('w1');
  expect([await catchUp(), editOf('w1')]).toEqual([[1, 500, 500], second]);
});

test('it lists when the resourceVersion of the API server has gone back', async () => {
  const { link, editOf, catchUp } = await openCache();
  Object.assign(link, { delayMs: 3_600_000, version: '2' });
  const value = await edit('w1');
  expect([await catchUp(), editOf('w1')]).toEqual([[1, 500, 500], value]);
});

test('once the resourceVersion has gone back, only a list that succeeds makes it trust the watch again', async () => {
  const { link, catchUp } = await openCache();
  Object.assign(link, { version: '2', listsFail: true });
  await expect(catchUp()).rejects.toThrow('The list failed.');
  Object.assign(link, { version: undefined, listsFail: false });
  expect(await catchUp()).toEqual([500, 500]);
});

test('a deletion that waits for the watch does not hold up the next, whose changes then release both', async () => {
  slowTheClock();
  const { manager, link, limits } = await openCache();
  const { catchUp } = manager.runtimeOf(widget);
  // A write to another type raises the server's resourceVersion, and the watch hears nothing of it.
  await cluster.kube.create(namespaces, undefined, { metadata: { name: 'other' } });
  link.isQuiet = true;
  limits.length = 0;
  const first = catchUp.after(performance.now());
  await vi.waitUntil(() => limits.length > 0, 30_000);
  link.isQuiet = false;
  await Promise.all([first, catchUp.after(performance.now())]);
  expect(limits).toEqual([1, 1]);
});

test('it waits for an edit that the cache holds back during a write of our own', async () => {
  slowTheClock();
  const { manager, link, cached, editOf, catchUp } = await openCache();
  manager.isLeader = () => true;
  let value;
  let caughtUp = Promise.resolve();
  link.patchReply = async () => {
    value = await edit('w1');
    caughtUp = catchUp().then((limits) => [limits, editOf('w1')]);
    await Promise.race([caughtUp, sleep(1500)]);
  };
  await patchObject(manager, cached('w1'), {
    signal: manager.signal,
    build: () => ({ metadata: { labels: { a: 'b' } } }),
  });
  expect(await caughtUp).toEqual([[1], value]);
});
