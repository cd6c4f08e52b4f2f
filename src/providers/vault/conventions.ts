import { z } from 'zod';
import {
  type Conventions,
  type HandBack,
  type KubeObject,
  type EventTrigger,
  parseBounded,
  type Report,
} from '../../api/index.ts';
import type { Settings } from './settings.ts';

export const FINALIZER = 'youniqx.com/finalizer';
export const HANDLE = 'youniqx.com/operatorHandle';

/** Names the operator that manages the object. */
export const handleOf = ({ metadata }: KubeObject): string => metadata.annotations?.[HANDLE] ?? '';

const statusSchema = z.object({ conditions: z.array(z.object({ type: z.string(), reason: z.string().optional() })) });

function provisionedReason(object: KubeObject): string | undefined {
  const conditions = parseBounded(statusSchema, object.status).value?.conditions;
  return conditions?.find(({ type }) => type === 'Provisioned')?.reason;
}

const heistReasons: Readonly<Record<string, string>> = {
  DependencyMissing: 'config_error',
  DependencyNotReady: 'waiting',
  KubernetesError: 'kubernetes_error',
  Forbidden: 'kubernetes_error',
};

/** heist's word for why an object is not provisioned. */
function reasonFor({ phase, reason, ownReason, deleting }: Report): string {
  if (ownReason === 'NotConfigured') return 'config_error';
  const word = heistReasons[reason];
  if (word !== undefined) return word;
  if (phase === 'Retrying') return 'vault_error';
  if (deleting) return 'terminating';
  return phase === 'Stalled' || phase === 'Suspended' ? 'config_error' : 'initializing';
}

interface Words {
  readonly eventSource: string;
  /** The message of the condition once it is True. */
  readonly provisioned: string;
  readonly deletedEvent: string;
}

function eventFor(trigger: EventTrigger, report: Report | undefined, words: Words): string | false | undefined {
  switch (trigger) {
    case 'claimed':
      return 'FinalizerAttached';
    case 'created':
      return false;
    case 'ready':
      return 'ProvisioningSuccessful';
    case 'deleted':
      return words.deletedEvent;
    case 'waiting':
      if (report?.reason === 'DependencyMissing') return 'EngineDoesNotExist';
      return report?.reason === 'DependencyNotReady' ? 'EngineNotProvisionedYet' : undefined;
    case 'failed':
      return report?.deleting ? 'ErrorDuringDeletion' : 'ProvisioningFailed';
    default:
      return undefined;
  }
}

/** The finalizer, sharding, condition and Events of heist, in one kind's words. */
export function heistConventions(words: Words, risks?: HandBack['risks']): Conventions<Settings> {
  return {
    finalizer: FINALIZER,
    eventSource: words.eventSource,
    handles: (object, settings) => handleOf(object) === settings.operatorHandle,
    status(report, object) {
      // heist's other kinds stop using what is not provisioned, and a pause changes nothing in Vault.
      if (report.phase === 'Suspended' && !report.deleting && provisionedReason(object) !== undefined) return {};
      const Provisioned = report.ready
        ? { status: true, reason: 'provisioned', message: words.provisioned }
        : { status: false, reason: reasonFor(report), message: report.message };
      return { conditions: { Provisioned } };
    },
    // The reason decides, because heist leaves the status True when it fails.
    isReady: (object) => provisionedReason(object) === 'provisioned',
    event: (trigger, report) => eventFor(trigger, report, words),
    handBack: {
      howToKeep: 'heist has no policy that keeps a resource. To keep it, delete the object while Stateward still runs.',
      annotations: (object, { heistHandle }) =>
        handleOf(object) === heistHandle ? {} : { [HANDLE]: heistHandle || undefined },
      risks,
    },
  };
}
