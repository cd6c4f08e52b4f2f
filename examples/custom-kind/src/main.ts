import { runCli } from 'stateward/cli';
import { kvEngine } from './kv-engine.ts';
import { signingKey } from './signing-key.ts';
import { tokenRole } from './token-role.ts';

await runCli({ name: 'kv-operator', version: '0.1.0', kinds: [tokenRole, kvEngine, signingKey] });
