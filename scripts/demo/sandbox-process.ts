import { packageFile } from '../../src/package-files.ts';
import { type SandboxEvent, sandboxEvent, type SandboxReady } from '../../src/sandbox/events.ts';
import { describeState } from '../../src/sandbox/report.ts';
import { describeExit, startChild } from '../../src/local-servers/child.ts';

export interface SandboxProcess {
  /** Rejects if it ends before it is ready. */
  readonly ready: Promise<SandboxReady>;
  /** Aborts, with the cause, when it ends. */
  readonly gone: AbortSignal;
  stop(): Promise<void>;
}

function parseEvent(line: string): SandboxEvent | undefined {
  try {
    return sandboxEvent.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Starts `stateward sandbox` from the sources, and prints what it reports. */
export function spawnSandbox(providers: readonly string[]): SandboxProcess {
  const gone = new AbortController();
  let onReady: (event: SandboxReady) => void = () => {};
  const ready = new Promise<SandboxReady>((resolve, reject) => {
    onReady = resolve;
    gone.signal.addEventListener('abort', () => reject(gone.signal.reason));
  });
  const args = [packageFile('src/cli/main.ts'), 'sandbox', '--output=json', `--providers=${providers.join(',')}`];
  const child = startChild(process.execPath, [...process.execArgv, ...args], {
    onLine(line) {
      const event = parseEvent(line);
      if (!event) console.error(line);
      else if (event.type === 'ready') onReady(event);
      else console.log(event.type === 'state' ? describeState(event) : event.message);
    },
  });
  void child.exited.then((exit) => gone.abort(new Error(`stateward sandbox ${describeExit(exit)}`)));
  return {
    ready,
    gone: gone.signal,
    async stop() {
      await child.terminate();
    },
  };
}
