import { runCli } from 'stateward/cli';
import { postgresRole } from './role.ts';

await runCli({ name: 'postgres-operator', version: '0.1.0', kinds: [postgresRole] });
