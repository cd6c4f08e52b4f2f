import { expect, test } from 'vitest';
import { startInformer } from '../../../src/kubernetes/informer.ts';
import { customResourceDefinitions, qualifiedName } from '../../../src/kubernetes/resources.ts';
import { installCrd, newType, recordingLog, sharedCluster } from '../../support/kubernetes/cluster.ts';

const cluster = await sharedCluster();
const { admin } = cluster;

test('objects that together pass the limit on a reply are listed in smaller pages', async () => {
  const [type, namespace] = [newType(), await cluster.newNamespace()];
  await installCrd(admin, type);
  cluster.closeLater(() => admin.delete(customResourceDefinitions, { name: qualifiedName(type) }));
  const names = Array.from({ length: 50 }, (_, index) => `large-${index + 10}`);
  const spec = { text: 'x'.repeat(1_400_000) };
  for (const name of names) await admin.create(type, namespace, { metadata: { name }, spec });
  await admin.create(type, namespace, { metadata: { name: 'small' } });

  const seen: string[] = [];
  const pages: number[] = [];
  await new Promise((onSynced) => {
    const list = async (...call) => {
      const page = await admin.list(...call);
      pages.push(page.items.length);
      return page;
    };
    const onObject = ({ metadata }) => seen.push(metadata.name);
    const { log } = recordingLog();
    cluster.closeLater(startInformer({ client: { ...admin, list }, type, log, onObject, onGone() {}, onSynced }).stop);
  });
  expect(seen).toEqual([...names, 'small']);
  expect(pages).toEqual([8, 16, 27]);
}, 180_000);
