import { afterAll, test } from 'vitest';
import { secrets } from '../../../src/index.ts';
import { openCluster } from '../../../src/testing/index.ts';
import { account, inWorkshop, noTimers, widget } from '../../support/widgets.ts';

const leftovers = {
  labelSelector: 'made-for',
  isOurs: (object, existing) => existing.metadata.labels['made-for'] === object.metadata.name,
};
const heir = { ...widget, outputs: { ...widget.outputs, leftovers } };

const cluster = await openCluster({ kinds: [account, heir] });
afterAll(cluster.close);

test("on takeover, one list of the other operator's Secrets serves every object, and each removes its own", ({
  expect,
}) =>
  inWorkshop(cluster, noTimers, async ({ ns, op, ready }) => {
    const names = ['a', 'b', 'c'];
    for (const name of [...names, 'nobody']) {
      await ns.kube.create(secrets, ns.name, { metadata: { name: `old-${name}`, labels: { 'made-for': name } } });
    }
    // After this the watch of Secrets has made its own list.
    await ready('new');
    const mark = op.mark();
    for (const name of names) {
      await ns.apply(heir, name, { name }, { finalizers: ['stateward.dev/finalizer'] });
      await ns.untilReady(heir, name);
    }
    expect(op.calls.slice(mark).filter(({ verb, kind }) => verb === 'list' && kind === 'Secret')).toHaveLength(1);
    expect((await ns.list(secrets)).map(({ metadata }) => metadata.name)).toEqual(['old-nobody', 'token']);
  }));
