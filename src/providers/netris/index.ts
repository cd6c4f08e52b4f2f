import type { Kind } from '../../api/index.ts';
import { allocation } from './kinds/allocation.ts';
import { controller } from './kinds/controller.ts';
import { site } from './kinds/site.ts';
import { subnet } from './kinds/subnet.ts';

export { allocation, controller, site, subnet };

/** The kinds of `k8s.netris.ai`, parents first. */
export const netrisKinds: readonly Kind[] = [site, allocation, subnet, controller];
