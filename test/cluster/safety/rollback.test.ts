import { describe } from 'vitest';
import { USES } from '../../support/vault/admin.ts';
import { AES, Engine, Key, openVaultBench } from '../../support/vault/scenario.ts';

const { scenario } = await openVaultBench();

/** Our record names the key in the engine `e`. After a rollback, heist moves the key and its policies to `other`. */
async function moveDuringRollback({ ns, op, admin, vault, pair, ready }) {
  await pair();
  await ready(Engine, 'other');
  await op.halt();
  await ns.edit(Key, 'k', { engine: 'other' });
  await admin.write(`${vault.at('e')}/keys/k/config`, { deletion_allowed: true });
  await admin.remove(`${vault.at('e')}/keys/k`);
  await vault.plantKey('other', 'k', { type: AES.type });
  for (const use of USES) {
    const policy = (await vault.policy(use, 'k')).replaceAll(`${vault.at('e')}/`, `${vault.at('other')}/`);
    await admin.write(vault.policyPath(use, 'k'), { policy });
  }
  await ns.patchStatus(Key, 'k', { appliedSpec: { engine: 'other' } });
}

describe('a record from before a rollback yields to a spec and a Vault that agree', () => {
  scenario('so the key becomes Ready where it is now', async (stage) => {
    const { ns, op, vault, expect } = stage;
    await moveDuringRollback(stage);
    const isIntact = await vault.witness('other', 'k');
    await op.start();
    await ns.untilReady(Key, 'k');
    expect((await ns.untilEvent(Key, 'k', 'RecordOutdated')).message).toContain(`${vault.at('e')}/keys/k`);
    expect([await isIntact(), await vault.key('e', 'k')]).toEqual([true, undefined]);
  });

  scenario('so deleting the object deletes that key and its policies', async (stage) => {
    const { ns, op, vault, expect } = stage;
    await moveDuringRollback(stage);
    expect(await vault.policy('encrypt', 'k')).toBeDefined();
    await ns.delete(Key, 'k');
    await op.start();
    await ns.untilGone(Key, 'k');
    expect([await vault.key('other', 'k'), await vault.policy('encrypt', 'k')]).toEqual([undefined, undefined]);
  });
});

scenario('an edit of the engine that no operator has applied does not outdate the record', async (stage) => {
  const { ns, op, vault, pair, ready, expect } = stage;
  await pair();
  await ready(Engine, 'other');
  await op.halt();
  await vault.plantKey('other', 'k', { type: AES.type });
  const isIntact = await vault.witness('other', 'k');
  await ns.edit(Key, 'k', { engine: 'other' });
  await ns.delete(Key, 'k');
  await op.start();
  await ns.untilGone(Key, 'k');
  expect([await vault.key('e', 'k'), await isIntact()]).toEqual([undefined, true]);
});
