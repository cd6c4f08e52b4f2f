import { existsSync, statSync } from 'node:fs';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  type Child,
  createScratchFolder,
  freePort,
  launch,
  retryOnTakenPort,
  runChild,
  startChild,
} from '../../../src/local-servers/index.ts';
import { descendants, script, startJob, survivors } from '../../support/servers/processes.ts';

const STUBBORN = 'trap "" TERM INT HUP; sleep 600 & echo started; wait';

describe('a child', () => {
  test('gets its arguments as they are', async () => {
    const args = ['two words', '$HOME', '`id`', '"', '*', ''];
    expect(await runChild('printf', ['[%s]', ...args])).toBe(args.map((arg) => `[${arg}]`).join(''));
  });

  test('that fails is reported with its last output', async () => {
    await expect(runChild('sh', ['-c', 'echo why >&2; exit 3'])).rejects.toThrow('sh exited with code 3:\n    why');
  });

  test('that does not exist is named', async () => {
    await expect(runChild('/nowhere/tool', [])).rejects.toThrow(/\/nowhere\/tool.*(not found|No such file)/);
  });

  test('that ignores SIGTERM is killed, with what it started', async () => {
    const child = startChild('sh', ['-c', STUBBORN]);
    await expect.poll(() => child.output()).toBe('started\n');
    const family = descendants(child.pid);
    expect(family.map(({ command }) => command)).toHaveLength(2);
    expect(await child.terminate(10)).toEqual({ code: null, signal: 'SIGKILL' });
    await expect.poll(() => survivors(family.map(({ pid }) => pid))).toEqual([]);
  });

  test('has only the end of a long output kept', async () => {
    const output = await runChild('sh', ['-c', 'head -c 300000 /dev/zero; printf end']);
    expect([output.length, output.slice(-3)]).toEqual([64 * 1024, 'end']);
  });
});

test('a scratch folder is private, and can be removed twice', async () => {
  const folder = await createScratchFolder('test');
  expect(statSync(folder.path).mode & 0o777).toBe(0o700);
  await folder.remove();
  await folder.remove();
  expect(existsSync(folder.path)).toBe(false);
});

test.concurrent.for(['SIGKILL', 'SIGINT'] as const)(
  'no process or scratch folder outlives a parent ended by %s',
  async (signal, context) => {
    const job = startJob(
      context,
      script(`
        import { startChild } from './src/local-servers/child.ts';
        import { createScratchFolder } from './src/local-servers/scratch-folder.ts';
        const { path } = await createScratchFolder('test');
        startChild('sh', ['-c', 'touch data; ${STUBBORN}'], { cwd: path, onOutput: () => console.log('in', path) });`),
    );
    const [, folder] = await job.waitFor(/^in (.+)\n/m);
    await context.expect.poll(() => descendants(job.pid).some(({ command }) => command.endsWith('sleep'))).toBe(true);
    const family = descendants(job.pid);
    context.expect(existsSync(`${folder}/data`)).toBe(true);

    job.signalGroup(signal);
    await context.expect.poll(() => survivors(family.map(({ pid }) => pid))).toEqual([]);
    context.expect(existsSync(folder)).toBe(false);
  },
);

describe('launch', () => {
  const listen = (port: number) =>
    launch(process.execPath, ['-e', `net.createServer().listen(${port}, '127.0.0.1', () => console.log('up'))`], {
      isReady: (child) => child.output().startsWith('up'),
    });

  test('moves to another port when the chosen one was taken', async () => {
    const rival = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void rival.close());
    await once(rival, 'listening');
    const ports = [(rival.address() as AddressInfo).port];
    let attempts = 0;
    const server = await retryOnTakenPort(async () => listen(ports[attempts++] ?? (await freePort())));
    await server.kill();
    expect(attempts).toBeGreaterThan(1);
  });

  test('does not retry any other failure', async () => {
    let attempts = 0;
    const starting = retryOnTakenPort(() => {
      attempts++;
      return launch('sh', ['-c', 'echo unknown flag; exit 2'], { isReady: () => false });
    });
    await expect(starting).rejects.toThrow('sh exited with code 2 before it was ready:\n    unknown flag');
    expect(attempts).toBe(1);
  });

  test('ends a server that never gets ready, and says what it was waiting for', async () => {
    let server!: Child;
    const isReady = (child: Child) => {
      server = child;
      throw new Error('/readyz answers 500');
    };
    await expect(launch('sleep', ['600'], { isReady, timeoutMs: 1 })).rejects.toThrow(/not ready.*readyz answers 500/);
    expect(survivors([server.pid])).toEqual([]);
  });

  test('ends a starting server on abort', async () => {
    const abort = new AbortController();
    let server!: Child;
    const isReady = (child: Child) => {
      server = child;
      abort.abort(new Error('Ctrl-C'));
      return false;
    };
    await expect(launch('sleep', ['600'], { isReady, signal: abort.signal })).rejects.toThrow('Ctrl-C');
    expect(survivors([server.pid])).toEqual([]);
  });
});
