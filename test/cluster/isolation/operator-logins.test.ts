// Vault, Netris and Pulsar, whose operator-wide credentials are in the operator's pod.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, test } from 'vitest';
import { createScratchFolder } from '../../../src/local-servers/index.ts';
import { controller, netrisKinds, site, subnet } from '../../../src/providers/netris/index.ts';
import { pulsarConnection, pulsarKinds, pulsarPermission, pulsarTenant } from '../../../src/providers/pulsar/index.ts';
import { vaultKinds } from '../../../src/providers/vault/index.ts';
import { startNetrisSimulator } from '../../../src/sandbox/simulators/netris/index.ts';
import { openCluster } from '../../../src/testing/index.ts';
import { twoTeams } from '../../support/isolation.ts';
import { chain, controllerSpec, FINALIZER, operatorFor, RECORD, siteSpec } from '../../support/netris/stage.ts';
import { makeCertificates } from '../../support/pulsar/certificates.ts';
import { connectionRef, connectionSpec, simulate } from '../../support/pulsar/manifests.ts';
import { AES, Engine, Key, openVaultBench } from '../../support/vault/scenario.ts';

const { admin, token } = await openVaultBench();
const cluster = await openCluster({ kinds: [...vaultKinds, ...netrisKinds, ...pulsarKinds] });
const files = await createScratchFolder('isolation');
afterAll(() => Promise.all([cluster.close(), files.remove()]));

describe.concurrent('Vault in isolation mode', () => {
  test('serves only listed namespaces, and destroys no key for one that is no longer listed', async (context) => {
    const { owner, guest, start, refused } = await twoTeams(cluster, context);
    const settings = { vault: { address: admin.address, token } };
    const op = await start({ kinds: vaultKinds, settings }, [`vault:${owner.name}`, `netris:${guest.name}`]);
    for (const ns of [owner, guest]) await Promise.all([ns.apply(Engine, 'e', {}), ns.apply(Key, 'k', AES)]);
    await owner.untilReady(Key, 'k');
    await refused(Engine, 'e', /the operator's Vault login/);
    await refused(Key, 'k', /the operator's Vault login/);
    context.expect(op.providerCalls().filter(({ path }) => path.includes(guest.name))).toEqual([]);

    await op.restart({ isolation: { operatorCredentialsFor: [guest.name] } });
    await guest.untilReady(Key, 'k');
    await owner.delete(Key, 'k');
    await owner.untilCondition(Key, 'k', { reason: 'NotGranted', message: /Vault login.*deletion-policy=keep/ });
    context.expect(await admin.of(owner.name).key('e', 'k')).toMatchObject({ type: AES.type });
  });
});

describe.concurrent('Netris in isolation mode', () => {
  /** The owner has the site `west` and its addresses. */
  async function stage(context, { guestIsListed }) {
    const [teams, sim] = await Promise.all([twoTeams(cluster, context), startNetrisSimulator()]);
    context.onTestFinished(() => sim.stop());
    const { owner, guest, start } = teams;
    const op = await start({ kinds: netrisKinds, ...operatorFor(sim) }, guestIsListed ? ['netris:*'] : [owner.name]);
    for (const object of chain.slice(0, 3)) {
      await owner.applyManifest(object);
      await owner.untilReady(object.kind, object.name);
    }
    await guest.apply(controller, 'ctl', controllerSpec);
    const writes = () =>
      op
        .providerWrites()
        .filter(({ path }) => path.includes('/hw'))
        .map(({ method }) => method);
    return { ...teams, writes };
  }

  test('needs grants on the parents that it finds in other namespaces, and does not name them', async (context) => {
    const { owner, guest, grant, withdraw, refused, writes } = await stage(context, { guestIsListed: true });
    const { message } = await refused(controller, 'ctl', /depends on a Site of another namespace/);
    context.expect(message).not.toContain(owner.name);
    await grant(site, 'west');
    await refused(controller, 'ctl', /depends on a Subnet of another namespace/);
    context.expect(writes()).toEqual([]);
    await grant(subnet, 'loopbacks');
    await guest.untilReady(controller, 'ctl');

    await withdraw(site, 'west');
    await refused(controller, 'ctl', /a Site of/);
    // Deleting its own device needs only the login, which the namespace still has.
    await guest.delete(controller, 'ctl');
    await guest.untilGone(controller, 'ctl');
    context.expect(writes()).toEqual(['POST', 'DELETE']);
  });

  test("gives an unlisted namespace no login, and no say over another team's objects", async (context) => {
    const { owner, guest, refused, writes } = await stage(context, { guestIsListed: false });
    await refused(controller, 'ctl', /the operator's Netris login/);
    context.expect(writes()).toEqual([]);
    await guest.delete(controller, 'ctl');

    // A Site with a record of its own making must not become the parent that the owner would need a grant for.
    const { metadata } = await guest.apply(site, 'west', siteSpec);
    const original = (await owner.get(site, 'west')).metadata;
    const record = original.annotations[RECORD].replace(original.uid, metadata.uid);
    await guest.patch(site, 'west', { metadata: { annotations: { [RECORD]: record }, finalizers: [FINALIZER] } });
    await refused(site, 'west', /the operator's Netris login/);
    await owner.apply(controller, 'ctl', controllerSpec);
    await owner.untilReady(controller, 'ctl');
  });
});

describe.concurrent('Pulsar in isolation mode', () => {
  const options = { kinds: pulsarKinds, settings: { pulsar: { fileRoots: [files.path] } } };
  const certificates = makeCertificates(files.path);

  test("reads a token file only for a listed namespace, and takes a team's own Secret", async (context) => {
    const [{ owner, guest, start, refused }, sim] = await Promise.all([twoTeams(cluster, context), simulate(context)]);
    await writeFile(join(files.path, 'token'), sim.token);
    const op = await start(options, [`pulsar:${owner.name}`]);
    const using = (token) => ({ adminServiceURL: sim.url, authentication: { token } });
    await guest.apply(pulsarConnection, 'pulsar', using({ file: 'token' }));
    await guest.apply(pulsarTenant, 't', { connectionRef, name: 'guest' });
    await refused(pulsarConnection, 'pulsar', /a credential file in the operator's pod/);
    await refused(pulsarTenant, 't', /a credential file in the operator's pod/);
    context.expect(op.providerCalls()).toEqual([]);

    await owner.apply(pulsarConnection, 'pulsar', using({ file: 'token' }));
    await owner.untilReady(pulsarConnection, 'pulsar');
    await guest.secret('own', { token: sim.token });
    await guest.apply(pulsarConnection, 'pulsar', using({ secretRef: { name: 'own', key: 'token' } }));
    await guest.untilReady(pulsarTenant, 't');
  });

  test('refuses a client certificate and an OAuth key in a file, and allows a file of authorities', async (context) => {
    const [{ guest, start, refused }, sim] = await Promise.all([
      twoTeams(cluster, context),
      simulate(context, { tls: certificates.server }),
    ]);
    await start(options);
    const secure = { adminServiceSecureURL: sim.url, tlsTrustCertsFilePath: 'ca.crt' };
    const tls = { clientCertificatePath: 'client.crt', clientCertificateKeyPath: 'client.key' };
    const oauth2 = { issuerEndpoint: sim.url, clientID: 'id', audience: 'pulsar', key: { file: 'absent.json' } };
    for (const [name, authentication] of Object.entries({ tls: { tls }, oauth2: { oauth2 } })) {
      await guest.apply(pulsarConnection, name, { ...secure, authentication });
      await refused(pulsarConnection, name, /a credential file/);
    }
    await guest.apply(pulsarConnection, 'pulsar', { ...secure, authentication: { token: { value: sim.token } } });
    await guest.untilReady(pulsarConnection, 'pulsar');
  });

  test('leaves a role the actions that another team gives it, and takes away the rest', async (context) => {
    const [{ owner, guest, start }, sim] = await Promise.all([twoTeams(cluster, context), simulate(context)]);
    await start(options);
    const permission = { connectionRef, resourceType: 'namespace', resourceName: 'public/default', roles: ['app'] };
    for (const [ns, action] of [
      [owner, 'produce'],
      [guest, 'consume'],
    ]) {
      await ns.apply(pulsarConnection, 'pulsar', connectionSpec(sim));
      await ns.apply(pulsarPermission, 'app', { ...permission, actions: [action] });
      await ns.untilReady(pulsarPermission, 'app');
    }
    await owner.delete(pulsarPermission, 'app');
    await owner.untilGone(pulsarPermission, 'app');
    context.expect(sim.state.namespaces.get('public/default').grants.get('app')).toEqual(['consume']);
  });
});
