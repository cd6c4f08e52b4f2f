import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TestContext } from 'vitest';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

/** Every process but zombies, which a container's first process may never reap. */
function liveProcesses() {
  return execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,comm='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}

export function survivors(pids: number[]) {
  return liveProcesses().filter(({ pid }) => pids.includes(pid));
}

export function descendants(ancestor: number, all = liveProcesses()): ReturnType<typeof liveProcesses> {
  return all.filter(({ parent }) => parent === ancestor).flatMap((child) => [child, ...descendants(child.pid, all)]);
}

export async function temporaryFolder({ onTestFinished }: Pick<TestContext, 'onTestFinished'>) {
  const folder = await mkdtemp(join(tmpdir(), 'stateward-test-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts a command in a process group of its own, as a shell does. */
export function startJob(
  { onTestFinished }: Pick<TestContext, 'onTestFinished'>,
  [program, ...args]: string[],
  env: NodeJS.ProcessEnv = {},
) {
  const child = spawn(program, args, { cwd: ROOT, detached: true, env: { ...process.env, ...env } });
  const pid = child.pid!;
  let output = '';
  let running = true;
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  child.on('exit', () => (running = false));
  const exited = once(child, 'close').then(([code, signal]) => ({ code, signal }));
  const signalGroup = (signal: NodeJS.Signals) => running && process.kill(-pid, signal);
  onTestFinished(() => void signalGroup('SIGKILL'));
  return {
    pid,
    exited,
    output: () => output,
    /** What a terminal does on Ctrl-C is `signalGroup('SIGINT')`. */
    signalGroup,
    /** Fails at once, with the output, if the job ends first. */
    async waitFor(pattern: RegExp) {
      while (!pattern.test(output)) {
        const next = new AbortController();
        const data = [child.stdout, child.stderr].map((stream) => once(stream, 'data', { signal: next.signal }));
        const ended = await Promise.race([exited.then(() => true), Promise.race(data).then(() => false)]);
        next.abort();
        if (ended && !pattern.test(output)) throw new Error(`Ended without printing ${pattern}:\n${output}`);
      }
      return pattern.exec(output)!;
    },
  };
}

/** The command that runs TypeScript given as text, with imports relative to the repository. */
export const script = (source: string) => [process.execPath, '--import', 'tsx', '--input-type=module', '-e', source];
