import { describe } from 'vitest';
import { conditionOf, isReady } from '../../../src/testing/index.ts';
import { AES, Engine, FINALIZER, Key, noTimers, policy, provisioned, resyncing, type VaultBench } from './scenario.ts';

const subjects = [
  { kind: Engine, name: 'e', spec: undefined, path: /mounts\/.*\/e$/, look: (vault) => vault.mount('e') },
  { kind: Key, name: 'k', spec: AES, path: /\/keys\/k$/, look: (vault) => vault.key('e', 'k') },
];

function describeForEachKind({ scenario }: VaultBench, { kind, name, spec, path, look }: (typeof subjects)[number]) {
  const creating = { method: 'POST', path };
  const prepare = async ({ ready }) => kind === Key && (await ready(Engine, 'e'));

  scenario('G1: the finalizer is saved before the create, and a deletion during it leaks nothing', async (stage) => {
    const { ns, op, vault, expect } = stage;
    await prepare(stage);
    const before = await vault.contents();
    const create = op.faults.hold(creating);
    await ns.apply(kind, name, spec, { finalizers: ['example.com/other'] });
    await create.hit();
    expect((await ns.get(kind, name)).metadata.finalizers).toEqual(['example.com/other', FINALIZER]);
    await ns.delete(kind, name);
    create.clear();
    const left = await ns.untilObject(kind, name, ({ metadata }) => !metadata.finalizers.includes(FINALIZER));
    expect(left.metadata.finalizers).toEqual(['example.com/other']);
    expect([await look(vault), await vault.contents()]).toEqual([undefined, before]);
  });

  scenario(
    'G2: a create whose reply is lost is not repeated, even where adoption is off',
    async (stage) => {
      const { op, ready, expect } = stage;
      await prepare(stage);
      const lost = op.faults.loseReply(creating);
      await ready(kind, name, spec);
      expect([lost.hits.length, op.providerCalls(creating).length]).toEqual([1, 1]);
    },
    { adoption: 'explicit' },
  );

  scenario("G3: what lies under another installation's mark is neither changed nor deleted", async (stage) => {
    const { ns, op, vault, remove, expect } = stage;
    await vault.plantMount('e', { description: `[stateward installation=other object=${ns.name}/e uid=1]` });
    await vault.plantKey('e', 'k');
    await ns.apply(Engine, 'e', undefined);
    // The finalizer, as in a manifest copied from the other cluster, lets the key look although its engine is not Ready.
    if (kind === Key) await ns.apply(Key, 'k', AES, { finalizers: [FINALIZER] });
    await ns.untilCondition(kind, name, { status: 'False', reason: 'Conflict', message: /installation "other"/ });
    await ns.annotate(kind, name, policy('delete'));
    await remove(kind, name);
    expect(op.providerWrites()).toEqual([]);
  });

  scenario('G4: a mistyped deletion policy never deletes', async (stage) => {
    const { ns, vault, ready, expect } = stage;
    await prepare(stage);
    await ready(kind, name, spec);
    await ns.annotate(kind, name, policy('kepe'));
    await ns.delete(kind, name);
    await ns.untilCondition(kind, name, provisioned('terminating', /kepe/));
    await ns.annotate(kind, name, policy('keep'));
    await ns.untilGone(kind, name);
    expect(await look(vault)).toBeDefined();
  });

  scenario('G5: a failed read neither creates nor lets go', async (stage) => {
    const { ns, op, vault, expect } = stage;
    const failReads = () => op.faults.fail({ method: 'GET', path }, { status: 404, body: { message: 'no route' } });
    await prepare(stage);
    const first = failReads();
    await ns.apply(kind, name, spec);
    await first.hit(3);
    await ns.untilCondition(kind, name, provisioned('vault_error', /HTTP 404/));
    expect(op.providerCalls(creating)).toEqual([]);
    first.clear();
    await ns.untilReady(kind, name);

    const second = failReads();
    await ns.delete(kind, name);
    await ns.untilEvent(kind, name, 'ErrorDuringDeletion');
    await second.hit(3);
    expect((await ns.get(kind, name)).metadata.finalizers).toEqual([FINALIZER]);
    second.clear();
    await ns.untilGone(kind, name);
    expect(await look(vault)).toBeUndefined();
  });

  scenario(
    'G7: a refused create shows its cause, and deleting the object then needs no Vault',
    async (stage) => {
      const { ns, op, remove, expect } = stage;
      await prepare(stage);
      op.faults.fail(creating, { status: 403, body: { errors: ['permission denied'] } });
      await ns.apply(kind, name, spec);
      await ns.untilCondition(kind, name, provisioned('vault_error', /403: permission denied.*policy/));
      expect(conditionOf(await ns.get(kind, name))?.status).toBe('False');
      expect(await ns.untilEvent(kind, name, 'ProvisioningFailed')).toMatchObject({ type: 'Warning' });
      op.faults.disconnect({ to: 'provider' });
      await remove(kind, name);
    },
    { timing: noTimers },
  );

  scenario(
    'G9: an object whose call hangs holds up no other',
    async (stage) => {
      const { ns, op, ready, expect } = stage;
      await prepare(stage);
      const hanging = op.faults.hold(creating);
      await ns.apply(kind, name, spec);
      await hanging.hit();
      await ready(kind, 'other', spec);
      await ns.untilCondition(kind, name, provisioned('initializing'));
      expect(isReady(await ns.get(kind, name))).toBe(false);
      hanging.clear();
      await ns.untilReady(kind, name);
    },
    { timing: { lingerMs: 50 } },
  );

  scenario('G10: a token that Vault quotes back shows nowhere', async (stage) => {
    const { ns, op, token, expect } = stage;
    await prepare(stage);
    op.faults.fail(creating, { status: 500, body: { errors: [`bad request from ${token}`] } });
    await ns.apply(kind, name, spec);
    await ns.untilCondition(kind, name, provisioned('vault_error', /bad request from/));
    await ns.untilEvent(kind, name, 'ProvisioningFailed');
    const shown = [await ns.get(kind, name), await ns.events(), op.logs, op.activity, [...op.current.objects()]];
    for (const part of shown.map((value) => JSON.stringify(value))) {
      expect(part).toContain('bad request from');
      expect(part).not.toContain(token);
    }
  });
}

/** G1 to G10 for both kinds, under whichever CRDs the bench has. */
export function describeGuarantees(bench: VaultBench) {
  const { scenario } = bench;
  for (const subject of subjects) {
    describe.concurrent(subject.kind.type.kind, () => {
      describeForEachKind(bench, subject);
    });
  }

  describe.concurrent('both kinds', () => {
    scenario('G4: an edit that heist answers by destroying the key stalls, and reverting recovers', async (stage) => {
      const { ns, op, vault, pair, ready, expect } = stage;
      const spec = { ...AES, exportable: true, allowPlaintextBackup: true };
      await pair(spec);
      await ready(Engine, 'second');
      const isIntact = await vault.witness('e', 'k');
      const mark = op.mark();
      const edits = { type: 'ed25519', engine: 'second', exportable: false, allowPlaintextBackup: null };
      for (const [field, value] of Object.entries(edits)) {
        await ns.edit(Key, 'k', { [field]: value });
        await ns.untilCondition(Key, 'k', { type: 'Stalled', status: 'True', message: new RegExp(`\\b${field}\\b`) });
        expect((await ns.get(Key, 'k')).status).toMatchObject({ appliedSpec: spec });
        await ready(Key, 'k', spec);
      }
      await ns.apply(Engine, 'e', { plugin: 'kv' });
      await ns.untilCondition(Engine, 'e', { type: 'Stalled', status: 'True', message: /\bplugin\b/ });
      await ready(Engine, 'e', { plugin: 'transit' });
      expect([op.providerWrites(mark), await isIntact()]).toEqual([[], true]);
    });

    scenario(
      'G6: nothing is written at rest or by a restart, and never the spec',
      async (stage) => {
        const { ns, op, pair, expect } = stage;
        const look = () =>
          Promise.all([op.untilLooked(Engine.type.kind, 'e', 2), op.untilLooked(Key.type.kind, 'k', 2)]);
        await pair({ minimumDecryptionVersion: 0, exportable: false });
        await ns.untilEvent(Key, 'k', 'ProvisioningSuccessful');
        const mark = op.mark();
        await look();
        await op.restart();
        await look();
        expect(op.writes(mark)).toEqual([]);
        expect([await ns.get(Engine, 'e'), await ns.get(Key, 'k')].map((it) => it.metadata.generation)).toEqual([1, 1]);
      },
      resyncing,
    );

    scenario(
      'G8: drift is repaired',
      async ({ ns, admin, vault, pair, expect }) => {
        await pair({ minimumDecryptionVersion: 1 });
        const look = async () => ({
          mark: (await vault.mount('e')).description,
          cache: await admin.read(`${vault.at('e')}/cache-config`),
          key: await vault.key('e', 'k'),
          policies: [await vault.policy('sign', 'k'), await vault.policy('read', 'k')],
        });
        await admin.write(`${vault.at('e')}/keys/k/rotate`);
        const before = await look();
        await admin.write(`sys/mounts/${vault.at('e')}/tune`, { description: '' });
        await admin.write(`${vault.at('e')}/cache-config`, { size: 50 });
        await admin.write(`${vault.at('e')}/keys/k/config`, { min_decryption_version: 2, deletion_allowed: false });
        await admin.write(vault.policyPath('sign', 'k'), { policy: 'path "*" { capabilities = ["update"] }' });
        await admin.remove(vault.policyPath('read', 'k'));
        await expect.poll(look).toEqual(before);
        await Promise.all([ns.untilReady(Engine, 'e'), ns.untilReady(Key, 'k')]);
      },
      resyncing,
    );

    scenario(
      'G8: an engine that appears wakes its key at once',
      async ({ ns, op, expect }) => {
        await ns.apply(Key, 'k', AES);
        await ns.untilCondition(Key, 'k', provisioned('config_error', /VaultTransitEngine \w+\/e does not exist/));
        expect(await ns.untilEvent(Key, 'k', 'EngineDoesNotExist')).toMatchObject({ type: 'Warning' });
        const mounting = op.faults.hold({ method: 'POST', path: '/sys/mounts/' });
        await ns.apply(Engine, 'e', undefined);
        await ns.untilCondition(Key, 'k', provisioned('waiting'));
        expect(await ns.untilEvent(Key, 'k', 'EngineNotProvisionedYet')).toMatchObject({ type: 'Normal' });
        mounting.clear();
        await ns.untilCondition(Key, 'k', provisioned('provisioned'));
      },
      { timing: noTimers },
    );
  });
}
