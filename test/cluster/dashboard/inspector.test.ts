import { once } from 'node:events';
import { afterAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { openCluster, until } from '../../../src/testing/index.ts';
import { startCommand } from '../../support/command-line.ts';
import { account, startWidgets, TOKEN, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);

const run = (...args: string[]) => startCommand(widgetKinds, ['run', `--kubeconfig=${cluster.kubeconfig}`, ...args]);

test('run shows the chosen object to the inspector, all to the dashboard, and a credential to neither', () =>
  cluster.inNamespace(async (ns) => {
    const server = await startWidgets();
    const planted = 'a-planted-credential';
    await ns.apply(account, 'main', { url: server.url, token: planted });
    const flags = ['--inspect=widget/chosen', '--dashboard-address=127.0.0.1:0', '--log-level=trace'];
    const { output, ended } = run(`--namespace=${ns.name}`, '--confined', ...flags);
    const urlOf = (what) =>
      until(what, () => new RegExp(`"url":"([^"]+)","msg":"Serving the ${what}"`).exec(output.stderr)?.[1]);
    const [inspector, dashboard] = await Promise.all([urlOf('inspector'), urlOf('dashboard')]);
    try {
      await Promise.all(['chosen', 'other'].map((name) => ns.apply(widget, name, { name })));
      await ns.untilCondition(widget, 'chosen', { message: /is not known/ });
      const failing = await (await fetch(`${dashboard}/api/view?object=Widget/${ns.name}/chosen`)).text();
      expect(failing).toContain('[hidden] is not known');
      await ns.edit(account, 'main', { token: TOKEN });
      await Promise.all([ns.untilReady(widget, 'chosen'), ns.untilReady(widget, 'other')]);

      const messages: string[] = [];
      new WebSocket(inspector.replace('http', 'ws'))
        .on('message', (data: Buffer) => messages.push(data.toString()))
        .on('error', () => {});
      await until('Idle', () => messages.some((text) => JSON.parse(text).snapshot?.value === 'Idle'));
      const charts = messages
        .map((text) => JSON.parse(text))
        .filter(({ type, definition }) => type === '@xstate.actor' && definition.includes('"states"'));
      expect(charts.map(({ definition }) => JSON.parse(definition).id)).toEqual(['lifecycle']);
      expect(messages.join()).toContain('[hidden] is not known');
      for (const credential of [planted, TOKEN])
        expect(messages.join() + failing + output.stderr).not.toContain(credential);

      const { origin, hostname } = new URL(inspector);
      expect([hostname, (await fetch(origin)).status, (await fetch(inspector)).status]).toEqual([
        '127.0.0.1',
        404,
        200,
      ]);
      expect(String((await once(new WebSocket(origin.replace('http', 'ws')), 'error'))[0])).toContain('401');
    } finally {
      process.listeners('SIGTERM').at(-1)('SIGTERM');
      await server.stop();
    }
    expect((await ended).code).toBe(0);
    await expect(fetch(dashboard)).rejects.toThrow('fetch failed');
  }));

test.for([
  ['--inspect=gadget/a', /"gadget" is none of: Account, Widget/],
  ['--inspect=widget/a/b/c', /not KIND\/NAME/],
  ['--dashboard-address=dashboard.invalid:0', /STATEWARD_DASHBOARD_TOKEN/],
])('%s is wrong usage', async ([flag, message]) => {
  expect(await run(flag).ended).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
