import { z } from 'zod';
import type { Readable } from '../../../api/index.ts';
import { atlasType, checkProjectLink, namespacedRef, projectLink } from '../references.ts';
import { problemsIn } from './checks.ts';
import { advancedShape, BLOCKS, deploymentShape, flexShape, processArgsShape, serverlessShape } from './shapes.ts';

const deploymentSpec = projectLink
  .extend({
    deploymentSpec: deploymentShape
      .optional()
      .describe('A cluster, in the 2.x form or, with providerSettings, the 1.x form.'),
    advancedDeploymentSpec: advancedShape.optional().describe('The 1.x name of the 2.x deploymentSpec.'),
    flexSpec: flexShape.optional().describe('A Flex cluster.'),
    serverlessSpec: serverlessShape.optional().describe('Deprecated. It runs as a Flex cluster.'),
    processArgs: processArgsShape.optional().describe('Options of the database servers.'),
    backupRef: namespacedRef.optional().describe('The AtlasBackupSchedule to follow.'),
    upgradeToDedicated: z
      .boolean()
      .optional()
      .describe('Allows the upgrade of a Flex cluster to what deploymentSpec describes.'),
  })
  .superRefine((spec, context) => {
    checkProjectLink(spec, context);
    for (const problem of problemsIn(spec)) context.addIssue({ code: 'custom', ...problem });
  });

export type DeploymentSpec = z.output<typeof deploymentSpec>;

export const deploymentObjects: Readable<DeploymentSpec> = {
  type: atlasType('AtlasDeployment', 'atlasdeployments'),
  spec: deploymentSpec,
};

const named = z.object({ name: z.string().optional() }).optional();

export const deploymentTarget = projectLink.extend({
  deploymentSpec: named,
  advancedDeploymentSpec: named,
  flexSpec: named,
  serverlessSpec: named,
});

export type DeploymentTarget = z.output<typeof deploymentTarget>;

export function deploymentName(target: DeploymentTarget): string {
  return BLOCKS.map((block) => target[block]?.name).find(Boolean) ?? '';
}

const guarded = z.object({ terminationProtectionEnabled: z.literal(true) });
const anyBlockGuarded = z.union(BLOCKS.map((block) => z.object({ [block]: guarded })));

/** Reads the unparsed spec, because protection must hold while the rest of it is invalid. */
export function asksForProtection(spec: unknown): boolean {
  return anyBlockGuarded.safeParse(spec).success;
}
