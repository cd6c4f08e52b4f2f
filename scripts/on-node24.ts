// Runs a command with Node 24 first on the PATH, after installing that if it is missing.
import { spawnSync } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { findProgram } from '../src/local-servers/index.ts';

const [command, ...args] = process.argv.slice(2);
if (command === undefined) {
  console.error('Usage: npm run on-node24 -- COMMAND [ARGUMENT...]');
  process.exit(2);
}
const folder = dirname(await findProgram('node24'));
const env = { ...process.env, PATH: `${folder}${delimiter}${process.env['PATH'] ?? ''}` };
const { status, error } = spawnSync(command, args, { env, stdio: 'inherit' });
if (error) console.error(`Cannot run ${command}: ${error.message}`);
process.exitCode = status ?? 1;
