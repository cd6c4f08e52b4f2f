import { appendFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { type Child, freePort, launch, retryOnTakenPort } from '../local-servers/index.ts';
import { serverEnvironment } from '../local-servers/launch.ts';
import { LOOPBACK } from '../local-servers/ports.ts';
import { probe } from '../local-servers/probe.ts';

export interface OperatorSettings {
  /** The words that start the stateward command. */
  readonly command: readonly [string, ...string[]];
  /** All its settings. It inherits none, so that no variable of the user's can lead it to a real provider. */
  readonly env: Readonly<Record<string, string>>;
  readonly folder: string;
  readonly logFile: string;
  readonly onLine: (line: string) => void;
}

export interface OperatorProcess {
  readonly child: Child;
  readonly monitoring: string;
  readonly dashboard: string;
}

/** Starts `stateward run`, with intervals short enough to watch, and waits until it is ready. */
export function startOperator(settings: OperatorSettings, signal: AbortSignal): Promise<OperatorProcess> {
  const [program, ...words] = settings.command;
  return retryOnTakenPort(async () => {
    const address = `${LOOPBACK}:${await freePort()}`;
    const dashboardAddress = `${LOOPBACK}:${await freePort()}`;
    const flags = [
      '--resync-interval=30s',
      '--poll-interval=1s',
      '--log-level=debug',
      `--health-address=${address}`,
      `--metrics-address=${address}`,
      `--dashboard-address=${dashboardAddress}`,
    ];
    const child = await launch(program, [...words, 'run', ...flags], {
      name: 'the operator',
      env: { ...serverEnvironment(settings.folder), TMPDIR: tmpdir(), ...settings.env },
      signal,
      onOutput: (text) => appendFileSync(settings.logFile, text),
      onLine: settings.onLine,
      isReady: async () => (await probe(`http://${address}/readyz`)).status === 200,
    });
    return { child, monitoring: `http://${address}`, dashboard: `http://${dashboardAddress}` };
  });
}
