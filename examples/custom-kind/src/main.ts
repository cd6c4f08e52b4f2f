import { runCli } from 'stateward/cli';
import { kvEngine } from './kv-engine.ts';
import { signingKey } from './signing-key.ts';

await runCli({ name: 'kv-operator', version: '0.1.0', kinds: [kvEngine, signingKey] });
