import type { KubeObject } from '../kubernetes/types.ts';
import { type Fields, fieldsOf, isList } from './json.ts';

/** Whether an output does its job. `message` is a sentence that goes into the owner's status. */
export type Readiness = { readonly ready: true } | { readonly ready: false; readonly message: string };

const READY: Readiness = { ready: true };
const notReady = (message: string): Readiness => ({ ready: false, message });
const count = (value: unknown, otherwise = 0): number => (typeof value === 'number' ? value : otherwise);

function conditionIn({ conditions }: Fields, type: string): Fields | undefined {
  return (isList(conditions) ? conditions.map(fieldsOf) : []).find((condition) => condition['type'] === type);
}

const because = ({ message, reason, type, status }: Fields): Readiness =>
  notReady([message, reason].find((text) => typeof text === 'string') ?? `${String(type)} is ${String(status)}.`);

function rollout(wanted: number, updated: number, available: number, all: number): Readiness {
  if (updated < wanted) return notReady(`${updated} of ${wanted} Pods are updated.`);
  if (all > wanted) return notReady(`${all - wanted} more Pods than wanted are still running.`);
  return available < wanted ? notReady(`${available} of ${wanted} Pods are available.`) : READY;
}

function replicated(status: Fields, spec: Fields): Readiness {
  const progressing = conditionIn(status, 'Progressing');
  if (progressing?.['status'] === 'False') return because(progressing);
  const wanted = count(spec['replicas'], 1);
  // A StatefulSet updates only the Pods from its partition on, and none by itself under `OnDelete`.
  const strategy = fieldsOf(spec['updateStrategy']);
  const exempt = strategy['type'] === 'OnDelete' ? wanted : count(fieldsOf(strategy['rollingUpdate'])['partition']);
  const { updatedReplicas, availableReplicas, replicas } = status;
  return rollout(wanted, count(updatedReplicas) + exempt, count(availableReplicas), count(replicas));
}

const WORKLOADS: Readonly<Record<string, (status: Fields, spec: Fields) => Readiness>> = {
  'apps/v1 Deployment': replicated,
  'apps/v1 StatefulSet': replicated,
  'apps/v1 DaemonSet': ({ desiredNumberScheduled: wanted, updatedNumberScheduled: updated, numberAvailable }) =>
    rollout(count(wanted), count(updated), count(numberAvailable), count(wanted)),
  'batch/v1 Job': (status) => {
    const failed = conditionIn(status, 'Failed');
    if (failed?.['status'] === 'True') return because(failed);
    return conditionIn(status, 'Complete')?.['status'] === 'True' ? READY : notReady('It has not completed.');
  },
};

/**
 * For `Outputs.readiness`. A Deployment, StatefulSet or DaemonSet is ready when its rollout has finished, a Job when it
 * has completed, and any other object when its `Ready` condition is True for its current generation.
 */
export function standardReadiness({ apiVersion, kind, metadata, spec, status: stored }: KubeObject): Readiness {
  if (metadata.deletionTimestamp !== undefined) return notReady('It is being deleted.');
  const status = fieldsOf(stored);
  const ready = conditionIn(status, 'Ready');
  const observed = status['observedGeneration'] ?? ready?.['observedGeneration'];
  const reportsGeneration = observed !== undefined || apiVersion === 'apps/v1';
  if (reportsGeneration && observed !== metadata.generation)
    return notReady('Its controller has not seen its spec yet.');
  const workload = WORKLOADS[`${apiVersion} ${kind}`];
  if (workload) return workload(status, fieldsOf(spec));
  if (!ready) return notReady('It has no Ready condition yet.');
  return ready['status'] === 'True' ? READY : because(ready);
}
