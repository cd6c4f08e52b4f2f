import { describe, expect, test } from 'vitest';
import { createEventRecorder } from '../../../src/kubernetes/events.ts';
import { events } from '../../../src/kubernetes/resources.ts';
import type { KubeClient } from '../../../src/kubernetes/types.ts';
import { configMaps, recordingLog, sharedCluster } from '../../support/kubernetes/cluster.ts';

const cluster = await sharedCluster();
const { admin } = cluster;

async function recorderFor(name = 'a', client: KubeClient = admin) {
  const namespace = await cluster.newNamespace();
  const object = await admin.create(configMaps, namespace, { metadata: { name } });
  const { log, lines } = recordingLog();
  const recorder = createEventRecorder({ client, log });
  return {
    ...recorder,
    object,
    lines,
    say: (reason: string, message: string) =>
      recorder.record(object, { type: 'Warning', reason, message, source: 'stateward' }),
    async stored() {
      await recorder.flush();
      return (await admin.list(events, { namespace })).items;
    },
  };
}

describe.concurrent('Events', () => {
  test('repeats raise the count of one Event', async () => {
    const recorder = await recorderFor();
    for (let repeat = 0; repeat < 100; repeat++) recorder.say('Sealed', 'Vault is sealed');
    expect(await recorder.stored()).toMatchObject([
      {
        count: 100,
        type: 'Warning',
        reason: 'Sealed',
        message: 'Vault is sealed',
        source: { component: 'stateward' },
        involvedObject: { kind: 'ConfigMap', name: 'a', uid: recorder.object.metadata.uid },
      },
    ]);
  });

  test('an Event that has expired is made again', async () => {
    const recorder = await recorderFor();
    recorder.say('Sealed', 'again');
    await admin.delete(events, (await recorder.stored())[0]!.metadata);
    recorder.say('Sealed', 'again');
    expect(await recorder.stored()).toMatchObject([{ count: 2 }]);
  });

  test('a flood is cut off, and hides no other reason', async () => {
    const recorder = await recorderFor();
    for (let index = 0; index < 100; index++) recorder.say('Failed', `attempt ${index}`);
    recorder.say('Recovered', 'fine');
    const reasons = (await recorder.stored()).map(({ reason }) => reason);
    expect(reasons.filter((reason) => reason === 'Failed')).toHaveLength(25);
    expect(reasons).toContain('Recovered');
  });

  test('the longest name and a huge message still make an Event', async () => {
    const recorder = await recorderFor(`${'a'.repeat(199)}.${'b'.repeat(53)}`);
    recorder.say('Failed', 'x'.repeat(1e6));
    expect((await recorder.stored()).map(({ message }) => String(message).length)).toEqual([1024]);
  });

  test('an API server that hangs gets few calls, more once the queue is half full, and the queue is bounded', async () => {
    const { client, network } = await cluster.behindNetwork();
    network.silence();
    let calls = 0;
    const recorder = await recorderFor('a', { ...client, create: (...call) => (calls++, client.create(...call)) });
    for (let index = 0; index < 10_000; index++) recorder.say(`Early${index}`, 'queued');
    expect([calls, recorder.lines]).toEqual([4, []]);
    for (let index = 0; index < 10_100; index++) recorder.say(`Late${index}`, 'queued');
    expect(recorder.lines).toMatchObject([{ msg: expect.stringContaining('20000 are already waiting') }]);
    recorder.stop();
    expect(await recorder.stored()).toEqual([]);
    expect(calls).toBe(32);
  });
});
