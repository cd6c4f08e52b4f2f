import { runCli } from 'stateward/cli';
import { kvEngine } from './kv-engine.ts';

await runCli({ name: 'kv-operator', version: '0.1.0', kinds: [kvEngine] });
