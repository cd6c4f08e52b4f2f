import { z } from 'zod';
import type { Readable } from '../../../api/index.ts';
import { connectionRef, LIFECYCLE_POLICIES, typeOf } from '../api-group.ts';
import { limitedEntries } from '../limits.ts';
import { asSet, freeName, namespaceName, parseTopic, topicName } from '../names.ts';

const ACTIONS = ['produce', 'consume', 'functions', 'sources', 'sinks', 'packages'];

/** Upstream's CRD has no enum for these, so ours cannot have one. */
const oneOf = (names: readonly string[]) =>
  z.string().refine((name) => names.includes(name), `must be one of ${names.join(', ')}`);

export const place = {
  resourceType: z.enum(['namespace', 'topic']),
  resourceName: z.string().describe('tenant/namespace, or persistent://tenant/namespace/topic.'),
};

export type Place = z.output<z.ZodObject<typeof place>>;

export function checkName({ resourceType, resourceName }: Place, context: z.RefinementCtx): void {
  const [issue] = (resourceType === 'topic' ? topicName : namespaceName).safeParse(resourceName).error?.issues ?? [];
  if (issue) context.addIssue({ code: 'custom', path: ['resourceName'], message: issue.message });
}

export const resourceOf = ({ resourceType, resourceName }: Place): string =>
  resourceType === 'topic' ? parseTopic(resourceName).full : resourceName;

export const roleNames = limitedEntries(z.array(freeName));

const spec = z
  .object({
    connectionRef,
    ...place,
    roles: roleNames.transform(asSet).describe('Each gets all of the actions.'),
    actions: z
      .array(oneOf(ACTIONS))
      .default([])
      .transform(asSet)
      .describe(`Any of ${ACTIONS.join(', ')}.`),
    lifecyclePolicy: z
      .literal('')
      .or(oneOf(LIFECYCLE_POLICIES))
      .optional()
      .describe(`${LIFECYCLE_POLICIES.join(' or ')}.`),
  })
  .superRefine(checkName);

export type Spec = z.output<typeof spec>;

export const permissions: Readable<Spec> = { type: typeOf('PulsarPermission'), spec };
