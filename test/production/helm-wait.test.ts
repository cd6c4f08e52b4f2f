import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createScratchFolder } from '../../src/local-servers/index.ts';
import { openCluster } from '../../src/testing/index.ts';
import { toolsFor } from '../support/production/tools.ts';
import { inWorkshop, noTimers, widget, widgetKinds } from '../support/widgets.ts';

const [cluster, chart] = await Promise.all([openCluster({ kinds: widgetKinds }), createScratchFolder('chart')]);
afterAll(() => Promise.all([cluster.close(), chart.remove()]));

test('helm install --wait of one of our objects waits for the operator', () =>
  inWorkshop(cluster, noTimers, async ({ ns, op, server }) => {
    const { group, version, kind } = widget.type;
    const name = '{{ .Release.Name }}';
    const template = { apiVersion: `${group}/${version}`, kind, metadata: { name }, spec: { name } };
    await mkdir(join(chart.path, 'templates'));
    await writeFile(join(chart.path, 'Chart.yaml'), 'apiVersion: v2\nname: widget\nversion: 1.0.0\n');
    await writeFile(join(chart.path, 'templates', 'widget.yaml'), JSON.stringify(template, null, 2));
    const install = (release: string, timeout: string) =>
      toolsFor(cluster.kubeconfig).helm('install', release, chart.path, '-n', ns.name, '--wait', '--timeout', timeout);

    await op.stop();
    await expect(install('unseen', '3s')).rejects.toThrow(/Widget.*unseen.*InProgress/s);
    await op.start();
    await install('seen', '60s');
    expect(server.names()).toContain('seen');
  }));
