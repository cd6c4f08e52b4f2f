/** Parts of the messages that decisions give. */
import type { Cause, ChangeFacts, Fault, Step } from './facts.ts';

export const asSentence = (text: string): string => (text.endsWith('.') ? text : `${text}.`);

export const fieldsIn = (changes: readonly Pick<ChangeFacts, 'field'>[]): string =>
  [...new Set(changes.map(({ field }) => field))].join(', ');

export const invalidSpec = (problem: string, failed: Step): Fault => ({
  remedy: 'stall',
  reason: 'InvalidSpec',
  message: `The spec is invalid. ${asSentence(problem)}`,
  failed,
});

export const newerRecord: Cause = {
  reason: 'UnknownRecordVersion',
  message: 'The annotation stateward.dev/record was written by a later release of Stateward. Upgrade the operator.',
};

export const HOW_TO_ADOPT = 'To take it over, annotate this object with stateward.dev/adopt=true.';
