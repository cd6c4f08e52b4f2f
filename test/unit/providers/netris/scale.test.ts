import { expect, onTestFinished, test } from 'vitest';
import { controller, site } from '../../../../src/providers/netris/index.ts';
import { startNetrisSimulator } from '../../../../src/sandbox/simulators/netris/index.ts';
import { http, open } from '../../../support/netris/session.ts';

const thousand = Array.from({ length: 1000 }, (_, index) => index);

test('1,000 controllers that are imported at once share one download of the inventory', async () => {
  const sim = await startNetrisSimulator();
  onTestFinished(() => sim.stop());
  for (const index of thousand) sim.state.devices.add({ name: `ctl-${index}` });
  const netris = open({ host: sim.url, login: sim.login, password: sim.password });
  const client = controller.connect({ session: () => netris });
  const context = { client, http, wasSent: () => false, readOutput: async () => undefined };

  const found = await Promise.all(
    thousand.map((index) => controller.observe({ ...context, object: { metadata: { name: `ctl-${index}` } } })),
  );
  expect(found.map(({ id }) => id)).toEqual(thousand.map((index) => String(index + 1)));
  expect(sim.log.map(({ path }) => path)).toEqual(['/api/auth', '/api/v2/hw']);
});

test('1,000 controllers find their parents among 1,000 sites without going through them each time', () => {
  let reads = 0;
  const sites = thousand.map((index) => ({
    held: {},
    get metadata() {
      reads++;
      return { namespace: 'net', name: `site-${index}` };
    },
  }));
  const list = (kind) => (kind === site ? sites : []);
  const parents = thousand.flatMap((index) =>
    controller.references({ list, metadata: { namespace: 'a' }, spec: { site: `site-${index}`, mainIp: '' } }),
  );
  expect(parents.map(({ name }) => name)).toEqual(thousand.map((index) => `site-${index}`));
  expect(reads).toBeLessThanOrEqual(3000);
});
