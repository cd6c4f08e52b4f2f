import type { TestContext } from 'vitest';
import { ROOT, startJob } from './processes.ts';

export const startDemo = (context: TestContext, args: string[], env?: NodeJS.ProcessEnv) =>
  startJob(context, [`${ROOT}node_modules/.bin/tsx`, 'scripts/demo.ts', ...args], env);
