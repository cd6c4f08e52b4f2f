import { expect, test } from 'vitest';
import { standardReadiness } from '../../../src/index.ts';

const rolledOut = { observedGeneration: 2, replicas: 3, updatedReplicas: 3, availableReplicas: 3 };
const onEachNode = { observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2 };
const having = (type, status, more = {}) => ({ conditions: [{ type, status, ...more }] });
const partitioned = { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } };

test.for([
  ['apps/v1 Deployment', rolledOut, undefined],
  ['apps/v1 Deployment', {}, 'Its controller has not seen its spec yet.'],
  ['apps/v1 Deployment', { ...rolledOut, observedGeneration: 1 }, 'Its controller has not seen its spec yet.'],
  ['apps/v1 Deployment', { ...rolledOut, updatedReplicas: 1 }, '1 of 3 Pods are updated.'],
  ['apps/v1 Deployment', { ...rolledOut, replicas: 4 }, '1 more Pods than wanted are still running.'],
  ['apps/v1 Deployment', { ...rolledOut, ...having('Progressing', 'False', { message: 'Late.' }) }, 'Late.'],
  ['apps/v1 Deployment', { observedGeneration: 2 }, undefined, { replicas: 0 }],
  ['apps/v1 StatefulSet', { ...rolledOut, updatedReplicas: 1 }, undefined, partitioned],
  ['apps/v1 DaemonSet', onEachNode, undefined],
  ['apps/v1 DaemonSet', { ...onEachNode, numberAvailable: 1 }, '1 of 2 Pods are available.'],
  ['batch/v1 Job', {}, 'It has not completed.'],
  ['batch/v1 Job', having('Complete', 'True'), undefined],
  ['batch/v1 Job', having('Failed', 'True', { reason: 'BackoffLimitExceeded' }), 'BackoffLimitExceeded'],
  ['example.com/v1 Thing', {}, 'It has no Ready condition yet.'],
  ['example.com/v1 Thing', having('Ready', 'True'), undefined],
  ['example.com/v1 Thing', having('Ready', 'Unknown'), 'Ready is Unknown.'],
  [
    'example.com/v1 Thing',
    having('Ready', 'True', { observedGeneration: 1 }),
    'Its controller has not seen its spec yet.',
  ],
])('a %s with the status %j: %s', ([type, status, message, spec = { replicas: 3 }]) => {
  const [apiVersion, kind] = type.split(' ');
  const readiness = standardReadiness({ apiVersion, kind, metadata: { generation: 2 }, spec, status });
  expect(readiness).toEqual(message ? { ready: false, message } : { ready: true });
});
