// Runs a command after installing the locked dependencies, if they are missing or out of date.
// Plain JavaScript, because it runs before anything is installed.
import { spawn, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(`${root}${path}`, 'utf8'));

function isInstalled() {
  const { dependencies, devDependencies } = readJson('package.json');
  const { packages } = readJson('package-lock.json');
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    try {
      return readJson(`node_modules/${name}/package.json`).version === packages[`node_modules/${name}`].version;
    } catch {
      return false;
    }
  });
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Stateward needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

if (!isInstalled()) {
  console.error('Installing dependencies (npm ci)...');
  const install = spawnSync('npm', ['ci', '--include=dev', '--ignore-scripts'], { cwd: root, stdio: ['ignore', 2, 2] });
  if (install.status !== 0) process.exit(install.status ?? 1);
}

const [command, ...args] = process.argv.slice(2);
const child = spawn(`${root}node_modules/.bin/${command}`, args, { stdio: 'inherit' });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
