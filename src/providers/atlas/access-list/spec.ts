import type { z } from 'zod';
import type { Readable } from '../../../api/index.ts';
import { atlasType, checkProjectLink, projectLink } from '../references.ts';
import { entryList } from './entry.ts';

const accessListSpec = projectLink
  .extend({ entries: entryList.min(1).describe('Where clients may connect from.') })
  .superRefine(checkProjectLink);

export type AccessListSpec = z.output<typeof accessListSpec>;

export const accessListObjects: Readable<AccessListSpec> = {
  type: atlasType('AtlasIPAccessList', 'atlasipaccesslists'),
  spec: accessListSpec,
};
