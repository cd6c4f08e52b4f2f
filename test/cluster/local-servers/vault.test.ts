import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findProgram, startVault } from '../../../src/local-servers/index.ts';
import { probe } from '../../../src/local-servers/probe.ts';
import { survivors, temporaryFolder } from '../../support/servers/processes.ts';
import { sharedServers } from '../../support/shared-servers.ts';

test('the shared Vault takes its published token', async () => {
  const { vaultAddress, vaultToken } = sharedServers();
  const reply = await probe(`${vaultAddress}/v1/auth/token/lookup-self`, { headers: { 'x-vault-token': vaultToken } });
  expect(JSON.parse(reply.body).data.policies).toEqual(['root']);
});

test("a Vault with TLS can be sealed and unsealed, and neither reads nor writes the user's settings", async (context) => {
  const home = await temporaryFolder(context);
  const env = { ...process.env, KUBEBUILDER_ASSETS: dirname(await findProgram('vault')) };
  vi.stubEnv('HOME', home);
  vi.stubEnv('VAULT_LOG_FORMAT', 'no such format');
  onTestFinished(() => void vi.unstubAllEnvs());
  const vault = await startVault({ tls: true, rootToken: 'chosen', env });
  onTestFinished(() => vault.stop());
  const call = async (method: string, path: string, body?: object) => {
    const options = { method, ca: vault.ca, headers: { 'x-vault-token': 'chosen' }, body: JSON.stringify(body) };
    return (await probe(`${vault.address}/v1/${path}`, options)).status;
  };

  await expect(probe(`${vault.address}/v1/sys/health`)).rejects.toThrow(/certificate/);
  expect(await call('PUT', 'sys/seal')).toBe(204);
  expect(await call('GET', 'sys/mounts')).toBe(503);
  await call('PUT', 'sys/unseal', { key: vault.unsealKey });
  await expect.poll(() => call('GET', 'sys/mounts')).toBe(200);
  expect(readdirSync(home)).toEqual([]);

  expect(existsSync(vault.caFile!)).toBe(true);
  await vault.stop();
  expect(survivors([vault.pid])).toEqual([]);
  expect(existsSync(vault.caFile!)).toBe(false);
});
