import type { Kind } from '../index.ts';

/** Every kind that ships with Stateward. */
export const builtInKinds: readonly Kind[] = [];
