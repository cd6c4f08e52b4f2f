import { expect, test } from 'vitest';
import {
  createMayNotShowYet,
  decideUpdate,
  mayHaveCreated,
  nextReadInMs,
} from '../../../../machines/decisions/settling.ts';
import { change, claim, ENDED, history, LATER, SOON } from './facts.ts';

const creating = claim({ state: 'creating' });
const ownCreate = { startedAt: 0, createEndedAt: ENDED };

test.for([
  { why: 'without a claim, no create was sent', claimed: undefined, lags: false },
  { why: 'our own create has just ended', claimed: creating, known: ownCreate, lags: true },
  { why: 'the settle time is over', claimed: creating, known: ownCreate, askedAt: LATER, lags: false },
  { why: "an earlier process's create may have ended just before the restart", claimed: creating, lags: true },
  { why: 'a held claim was written after its create ended', claimed: claim(), lags: false },
  { why: 'that may have been a moment ago', claimed: claim({ writtenAt: ENDED }), lags: true },
  {
    why: 'a time in the future does not make it wait for ever',
    claimed: claim({ writtenAt: 1e9 }),
    askedAt: LATER,
    lags: false,
  },
  {
    why: 'the create of the new name says nothing about the old one',
    claimed: claim({ source: 'former' }),
    known: ownCreate,
    lags: false,
  },
  { why: 'a backup is older than any lag', claimed: { ...creating, source: 'restored' }, lags: false },
])('a read may miss a create? $lags: $why', ({ claimed, known, askedAt = SOON, lags }) => {
  expect(createMayNotShowYet(history(known), claimed, askedAt)).toBe(lags);
});

const [size, zone] = [change('size'), change('zone')];
const sent = (changes, more = {}) => ({
  sentUpdate: { digests: changes.map(({ digest }) => digest), endedAt: ENDED, times: 1, partial: false, ...more },
});

test.for([
  { why: 'nothing was sent yet', known: {}, next: 'send' },
  { why: 'the same change may not show yet', known: sent([size]), next: 'settle' },
  { why: 'a part of an update may show before the rest', known: sent([size, zone]), next: 'settle' },
  { why: 'a partial update left the rest undone', known: sent([size, zone], { partial: true }), next: 'send' },
  { why: 'a new difference is no lag', known: sent([zone]), next: 'send' },
  { why: 'the provider was seen to work on it', known: sent([size], { endedAt: undefined }), next: 'send' },
  { why: 'it gets a second try after the settle time', known: sent([size]), askedAt: LATER, next: 'send' },
  { why: 'but no third', known: sent([size], { times: 2 }), askedAt: LATER, next: 'backOff' },
  { why: 'two updates may undo each other for ever', known: { ...sent([zone]), updates: 20 }, next: 'backOff' },
])('a difference leads to $next: $why', ({ known, askedAt = SOON, next }) => {
  expect(decideUpdate(history(known), [size], askedAt)).toBe(next);
});

test('the wait between reads doubles, and ends with the settle time', () => {
  expect([1, 2, 4, 8].map((age) => nextReadInMs(history(), ENDED + age))).toEqual([1, 2, 4, 2]);
});

const [rejected, unanswered] = [
  { effective: 0, lastWasEffective: false },
  { effective: 1, lastWasEffective: true },
];

test.for([
  { why: 'the login failed before any write', calls: { effective: 0 }, refused: false, may: false },
  { why: 'the provider answered 400', calls: rejected, may: false },
  { why: 'that answer came from a gateway', calls: rejected, refused: false, may: true },
  { why: 'the call timed out', calls: unanswered, may: true },
  { why: 'the body of a 200 said no', calls: unanswered, refused: true, may: false },
  { why: 'an earlier call had succeeded', calls: { ...unanswered, effective: 2 }, refused: true, may: true },
  { why: 'the runtime sees none of the calls', calls: undefined, may: true },
])('a failed create may have made the resource? $may: $why', ({ calls, refused, may }) => {
  expect(mayHaveCreated(calls, refused)).toBe(may);
});
