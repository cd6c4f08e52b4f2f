import { secrets } from '../../src/kubernetes/resources.ts';
import { pulsarConnection, pulsarKinds, pulsarTenant } from '../../src/providers/pulsar/index.ts';
import { type Broker, startBroker } from './broker.ts';
import { Population } from './population.ts';
import { NAMESPACE, onStage, type Stage } from './stage.ts';

export const CONNECTION = 'broker';
export const TENANT_INFO = { adminRoles: ['admin'], allowedClusters: ['standalone'] };

export const tenantSpec = (name: string): object => ({ name, connectionRef: { name: CONNECTION }, ...TENANT_INFO });

export interface PulsarStage extends Stage {
  readonly broker: Broker;
  readonly tenants: Population;
  /** Creates the PulsarConnection. With `token`, it reads a Secret. */
  readonly connect: (options?: { readonly token: string }) => Promise<void>;
  /** Throws unless the broker holds this many tenants, so that a contender cannot win by skipping the work. */
  readonly expectTenants: (count: number) => Promise<{ readonly calls: number }>;
}

export function onPulsarStage<Result>(
  { latencyMs = 0, patienceMs }: { readonly latencyMs?: number; readonly patienceMs: number },
  trial: (stage: PulsarStage) => Promise<Result>,
): Promise<Result> {
  return onStage(pulsarKinds, patienceMs, async (stage) => {
    const broker = await startBroker(latencyMs);
    stage.defer(broker.stop);
    return trial({
      ...stage,
      broker,
      tenants: new Population(stage, pulsarTenant.type),
      async connect(stringData) {
        const metadata = { name: CONNECTION };
        if (stringData) await stage.kube.create(secrets, NAMESPACE, { metadata, stringData });
        const authentication = stringData && { token: { secretRef: { name: CONNECTION, key: 'token' } } };
        const spec = { adminServiceURL: broker.url, authentication };
        await stage.kube.create(pulsarConnection.type, NAMESPACE, { metadata, spec });
      },
      async expectTenants(count) {
        const ledger = await broker.takeLedger();
        if (ledger.tenants !== count) throw new Error(`The broker holds ${ledger.tenants} tenants, not ${count}`);
        return ledger;
      },
    });
  });
}
