import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';

/**
 * The program replaces a shell that has left a watcher in the same process group. The watcher reads a pipe whose other
 * end only we hold, so it wakes however we die, kill -9 included, and ends the group.
 */
const TETHER = '(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';
const KEPT_OUTPUT = 64 * 1024;

export interface ChildOptions {
  /** What messages call it. The program's file name when absent. */
  readonly name?: string | undefined;
  /** The whole environment. Ours when absent. */
  readonly env?: NodeJS.ProcessEnv | undefined;
  readonly cwd?: string | undefined;
  /** Receives standard output and standard error as they arrive. */
  readonly onOutput?: ((text: string) => void) | undefined;
  /** Receives the same, a whole line at a time. */
  readonly onLine?: ((line: string) => void) | undefined;
}

/** How a process ended: with a code, or by a signal. */
export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

/** A process that cannot outlive this one. Ctrl-C does not reach it, so its owner decides the order of shutdown. */
export interface Child {
  readonly name: string;
  readonly pid: number;
  /** Settles once the process has ended and all its output has been read. */
  readonly exited: Promise<Exit>;
  isRunning(): boolean;
  /** The last 64 KiB of standard output and standard error. */
  output(): string;
  /** SIGTERM, then SIGKILL if it is still there after the grace period. */
  terminate(graceMs?: number): Promise<Exit>;
  /** SIGKILL. */
  kill(): Promise<Exit>;
}

export function startChild(program: string, args: readonly string[], options: ChildOptions = {}): Child {
  const { name = basename(program), onLine } = options;
  const child = spawn('/bin/sh', ['-c', TETHER, name, program, ...args], {
    env: options.env,
    cwd: options.cwd,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  let output = '';
  let running = true;
  const keep = (text: string): void => {
    output = (output + text).slice(-KEPT_OUTPUT);
    options.onOutput?.(text);
  };
  for (const input of [child.stdout, child.stderr]) {
    input?.setEncoding('utf8').on('data', keep);
    if (input && onLine) createInterface({ input }).on('line', onLine);
  }
  child.on('error', (error) => keep(`${error.message}\n`));
  child.on('exit', () => child.stdio[3]?.destroy());
  const exited = new Promise<Exit>((resolve) => {
    child.on('close', (code, signal) => {
      running = false;
      resolve({ code, signal });
    });
  });
  if (child.pid === undefined) throw new Error(`Could not start ${program}: /bin/sh did not run`);

  return {
    name,
    pid: child.pid,
    exited,
    isRunning: () => running,
    output: () => output,
    terminate(graceMs = 10_000) {
      child.kill('SIGTERM');
      const deadline = setTimeout(() => child.kill('SIGKILL'), graceMs);
      return exited.finally(() => clearTimeout(deadline));
    },
    kill() {
      child.kill('SIGKILL');
      return exited;
    },
  };
}

/** The end of a process's output, indented to sit under an error message. */
export function lastLines(child: Child, count = 12): string {
  const lines = child.output().trimEnd().split('\n').slice(-count);
  return lines.map((line) => `    ${line.slice(0, 500)}`).join('\n');
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

/** Runs a program to its end. A failure carries its last output; an abort kills it. */
export async function runChild(
  program: string,
  args: readonly string[],
  options: ChildOptions & { readonly signal?: AbortSignal | undefined } = {},
): Promise<string> {
  options.signal?.throwIfAborted();
  const child = startChild(program, args, options);
  const kill = (): void => void child.kill();
  options.signal?.addEventListener('abort', kill);
  const exit = await child.exited;
  options.signal?.removeEventListener('abort', kill);
  options.signal?.throwIfAborted();
  if (exit.code !== 0) throw new Error(`${child.name} ${describeExit(exit)}:\n${lastLines(child)}`);
  return child.output();
}
