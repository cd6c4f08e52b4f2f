import { startControlPlane, startVault } from '../../src/local-servers/index.ts';

/** Where the servers that all cluster tests share can be reached. */
export function sharedServers() {
  return {
    kubeconfig: published('STATEWARD_TEST_KUBECONFIG'),
    vaultAddress: published('STATEWARD_TEST_VAULT_ADDR'),
    vaultToken: published('STATEWARD_TEST_VAULT_TOKEN'),
  };
}

function published(variable: string) {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set: only tests in test/cluster and test/conformance have servers`);
  return value;
}

/** Vitest's global setup: starts whichever of the control plane and Vault the environment does not name already. */
export default async function setup() {
  const { env } = process;
  if (Boolean(env.STATEWARD_TEST_VAULT_ADDR) !== Boolean(env.STATEWARD_TEST_VAULT_TOKEN)) {
    throw new Error('Set both STATEWARD_TEST_VAULT_ADDR and STATEWARD_TEST_VAULT_TOKEN, or neither');
  }
  const started: { stop(): Promise<void> }[] = [];
  const publish = (server: { stop(): Promise<void>; crashed: Promise<Error> }, variables: Record<string, string>) => {
    Object.assign(env, variables);
    void server.crashed.then((cause) => console.error(`A shared server is gone. ${cause.message}`));
    started.push({
      stop() {
        for (const variable of Object.keys(variables)) delete env[variable];
        return server.stop();
      },
    });
  };
  const teardown = async () => {
    await Promise.all(started.map((server) => server.stop()));
  };

  const outcomes = await Promise.allSettled([
    env.STATEWARD_TEST_KUBECONFIG ||
      startControlPlane().then((plane) => publish(plane, { STATEWARD_TEST_KUBECONFIG: plane.kubeconfig })),
    env.STATEWARD_TEST_VAULT_ADDR ||
      startVault().then((vault) =>
        publish(vault, { STATEWARD_TEST_VAULT_ADDR: vault.address, STATEWARD_TEST_VAULT_TOKEN: vault.rootToken }),
      ),
  ]);
  const failure = outcomes.find((outcome) => outcome.status === 'rejected');
  if (failure) {
    await teardown();
    throw failure.reason;
  }
  return teardown;
}
