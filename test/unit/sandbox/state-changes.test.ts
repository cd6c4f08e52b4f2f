import { expect, test } from 'vitest';
import { describeState } from '../../../src/sandbox/report.ts';
import { followStates } from '../../../src/sandbox/state-changes.ts';

const line = (state: string, more = {}) =>
  JSON.stringify({ level: 'debug', kind: 'Site', namespace: 'default', name: 'a', uid: '1', state, msg: '', ...more });

function shown(lines: string[]) {
  const output: string[] = [];
  const follow = followStates((change) => output.push(describeState(change).trim().replaceAll(/ +/g, ' ')));
  for (const text of lines) follow(text);
  return output;
}

const PASS = ['Pending.Queued', 'Pending.Resolving', 'Observing.Reading'].map((state) => line(state));

test('shows each phase once, and Ready', () => {
  const ready = line('Idle', { level: 'info', reason: 'Ready' });
  expect(shown([...PASS, line('Creating.Claiming'), line('Creating.Calling'), ...PASS, line('Idle'), ready])).toEqual([
    'Site a Pending',
    'Site a Pending -> Creating',
    'Site a Creating -> Idle',
    'Site a Idle: Ready',
  ]);
});

test('shows Ready as Idle even when the next pass has begun', () => {
  const ready = line('Pending.Queued', { level: 'info', reason: 'Ready' });
  expect(shown([line('Creating.Calling'), ready, ...PASS, line('Idle')])).toEqual([
    'Site a Creating',
    'Site a Creating -> Idle: Ready',
  ]);
});

test('a resync that finds nothing shows nothing', () => {
  expect(shown([line('Idle'), ...PASS, line('Idle')])).toEqual(['Site a Idle']);
});

test('says once why an object waits or fails', () => {
  const waiting = line('Pending.Waiting', { level: 'info', msg: 'No engine' });
  const failing = [...PASS, line('Failed'), line('Retrying'), line('Retrying', { level: 'warn', msg: 'Sealed' })];
  expect(shown([waiting, ...PASS, waiting, ...failing, ...failing])).toEqual([
    'Site a Pending: No engine',
    'Site a Pending -> Retrying',
    'Site a Retrying: Sealed',
  ]);
});

test('tells objects apart by uid, and names a namespace other than default', () => {
  expect(shown([line('Idle'), line('Idle', { uid: '2', namespace: 'team' })])).toEqual([
    'Site a Idle',
    'Site team/a Idle',
  ]);
});

test('passes over lines that are about no object', () => {
  expect(shown(['(node:1) Warning', '', 'null', '{"level":"info","msg":"Starting"}'])).toEqual([]);
});
