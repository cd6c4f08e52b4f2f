import { Failure, type KubeObject } from '../../../api/index.ts';
import { HANDLE, handleOf } from '../conventions.ts';

const spelled = (handle: string): string => (handle === '' ? 'none' : JSON.stringify(handle));

/**
 * On each event for an engine that it handles, heist reconciles all the keys in it, whatever their own handle is.
 * It may then destroy and recreate one of ours, so a key and its engine must have the same operator.
 */
export function handleConflict(engine: KubeObject | undefined, ours: string): Failure | undefined {
  if (engine === undefined || handleOf(engine) === ours) return undefined;
  const message =
    `This key's annotation ${HANDLE} is ${spelled(ours)}, and that of VaultTransitEngine ${engine.metadata.name} is ` +
    `${spelled(handleOf(engine))}. heist also acts on every key in an engine that it handles, and destroys the key ` +
    'after some edits. Give the engine and all its keys the same value.';
  return Failure.stall(message, { reason: 'OperatorHandleMismatch' });
}
