import { runCli } from 'stateward/cli';
import { entity } from './entity.ts';

await runCli({ name: 'starter-operator', version: '0.1.0', kinds: [entity] });
