import { z } from 'zod';
import type { Readable } from '../../../index.ts';
import { atlasType, checkProjectLink, projectLink } from '../references.ts';
import { entrySpec } from './entry.ts';

const accessListSpec = projectLink
  .extend({ entries: z.array(entrySpec).min(1).describe('Where clients may connect from.') })
  .superRefine(checkProjectLink);

export type AccessListSpec = z.output<typeof accessListSpec>;

export const accessListObjects: Readable<AccessListSpec> = {
  type: atlasType('AtlasIPAccessList', 'atlasipaccesslists'),
  spec: accessListSpec,
};
