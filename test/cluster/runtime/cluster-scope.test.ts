import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, test } from 'vitest';
import { z } from 'zod';
import { defineReferenceKind } from '../../../src/index.ts';
import { createScratchFolder } from '../../../src/local-servers/index.ts';
import { rightsOf } from '../../../src/manifests/rbac.ts';
import { describeLifecycle, openCluster } from '../../../src/testing/index.ts';
import { apps, clusterRoles, configMaps, team } from '../../support/apps.ts';
import { startCommand } from '../../support/command-line.ts';

const member = defineReferenceKind({
  provider: apps,
  type: { group: 'test.stateward.dev', version: 'v1', kind: 'Member', plural: 'members' },
  description: 'A namespaced object that refers to a cluster-scoped one.',
  spec: z.object({ team: z.string() }),
  statusFields: z.object({ motto: z.string() }),
  references: ({ spec }) => [{ kind: team, name: spec.team }],
  probe: async ({ spec, get }) => ({ fields: { motto: get(team, { name: spec.team }).spec.motto } }),
});
const kinds = [team, member];

const [cluster, scratch] = await Promise.all([openCluster({ kinds }), createScratchFolder('cluster-scope')]);
afterAll(() => Promise.all([cluster.close(), scratch.remove()]));

const command = (...args) => startCommand(kinds, [...args, `--kubeconfig=${cluster.kubeconfig}`]).ended;
const only = (ns) => `--selector=stateward.dev/test-namespace=${ns.name}`;

describe.concurrent('a cluster-scoped kind', () => {
  test('owns objects in and outside namespaces, and shows in status and hand-back', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const op = await ns.startOperator();
      const { metadata } = await ns.apply(team, ns.name, { namespace: ns.name });
      expect(metadata.namespace).toBeUndefined();
      await ns.untilReady(team, ns.name);
      const ownerReferences = [{ uid: metadata.uid }];
      expect((await ns.get(configMaps, 'team')).metadata).toMatchObject({
        annotations: { 'stateward.dev/owner': `Team//${ns.name}` },
        ownerReferences,
      });
      expect((await ns.get(clusterRoles, ns.name)).metadata).toMatchObject({ ownerReferences });
      expect((await command('status', only(ns))).stdout).toContain(`Team ${ns.name}  Ready`);

      await op.stop();
      const { stdout } = await command('hand-back', '--dry-run', only(ns));
      for (const line of [`Team ${ns.name}`, `ClusterRole ${ns.name}`]) expect(stdout.split('\n')).toContain(line);
      // It has only the owner annotation, which stays so that the kind can find it again.
      expect(stdout).not.toContain(`ConfigMap ${ns.name}/team`);
    }));

  test('stalls with an Event, and writes nothing, when an output has no namespace', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      await ns.startOperator();
      await ns.apply(team, ns.name, {});
      await ns.untilCondition(team, ns.name, { type: 'Stalled', message: /ConfigMap team needs a namespace/ });
      expect(await ns.find(clusterRoles, ns.name)).toBeUndefined();
      await expect.poll(async () => (await ns.events(team, ns.name)).map(({ type }) => type)).toContain('Warning');
    }));

  test('is only read by an operator that is given namespaces', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const confined = await ns.startOperator({ namespaces: [ns.name], confined: true });
      await ns.apply(member, 'ann', { team: ns.name });
      await ns.untilCondition(member, 'ann', { message: new RegExp(`^Team ${ns.name} does not exist`) });
      await ns.apply(team, ns.name, { namespace: ns.name, motto: 'Onward' });
      await ns.untilCondition(member, 'ann', { reason: 'DependencyNotReady' });
      await ns.startOperator({ kinds: [team] });
      expect((await ns.untilReady(member, 'ann')).status.motto).toBe('Onward');
      expect(confined.kubeWrites().filter(({ kind }) => kind !== 'Member')).toEqual([]);
      expect(confined.logs.join()).toContain('Team is cluster-scoped');
    }));

  test('is planned from a manifest, whatever namespace that names', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const file = join(scratch.path, `${ns.name}.json`);
      const metadata = { name: ns.name, namespace: 'ignored' };
      const spec = { namespace: ns.name };
      await writeFile(file, JSON.stringify({ apiVersion: 'test.stateward.dev/v1', kind: 'Team', metadata, spec }));
      const { stdout } = await command('plan', '-f', file);
      expect(stdout).toContain(` Team ${ns.name} `);
      expect(stdout).toContain(`create ClusterRole ${ns.name}\n    create ConfigMap ${ns.name}/team\n`);
      expect(await ns.find(clusterRoles, ns.name)).toBeUndefined();
    }));

  test('has its rights among those that no Role can give', ({ expect }) => {
    const { namespaced, clusterWide } = rightsOf([team]);
    expect(namespaced.flatMap(({ resources }) => resources)).toEqual(['events', 'configmaps']);
    expect(clusterWide.flatMap(({ resources }) => resources)).toEqual([
      'teams',
      'teams/status',
      'clusterroles',
      'customresourcedefinitions',
    ]);
  });
});

describeLifecycle(team, {
  stage: ({ name }) => ({
    name,
    original: { spec: { namespace: name, motto: 'One' } },
    edited: { spec: { namespace: name, motto: 'Two' } },
    outputs: [name, { type: configMaps, name: 'team' }],
  }),
});
