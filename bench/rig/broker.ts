import { z } from 'zod';
import { packageFile } from '../../src/package-files.ts';
import { launch } from '../../src/local-servers/index.ts';
import { probe } from '../../src/local-servers/probe.ts';

const ledger = z.object({
  tenants: z.number(),
  calls: z.number(),
  /** When each tenant was read and found. */
  reads: z.record(z.string(), z.array(z.number())),
  updatedAt: z.record(z.string(), z.number()),
});

export type Ledger = z.output<typeof ledger>;

export interface Broker {
  readonly url: string;
  /** The tenant calls since the ledger was last taken. Cheap enough to poll. */
  readonly calls: () => Promise<number>;
  /** Returns what the stub has noted, and starts a new ledger. */
  readonly takeLedger: () => Promise<Ledger>;
  readonly stop: () => Promise<unknown>;
}

const ADDRESS = /^http:\S+$/m;

export async function startBroker(latencyMs: number): Promise<Broker> {
  const args = ['--import', 'tsx', packageFile('bench/rig/broker-stub.ts'), String(latencyMs)];
  const child = await launch(process.execPath, args, {
    name: 'The broker stub',
    cwd: packageFile('.'),
    isReady: (stub) => ADDRESS.test(stub.output()),
  });
  const url = ADDRESS.exec(child.output())?.[0] ?? '';
  return {
    url,
    calls: async () => Number((await probe(`${url}/calls`)).body),
    takeLedger: async () => ledger.parse(await (await fetch(`${url}/ledger`, { method: 'DELETE' })).json()),
    stop: () => child.kill(),
  };
}
