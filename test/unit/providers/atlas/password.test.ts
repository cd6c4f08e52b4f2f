import { expect, test } from 'vitest';
import { asSent, NOT_SENT, replacementEntry, wasSent } from '../../../../src/providers/atlas/user/password.ts';

const signer = { key: 'private-key', uid: 'uid-1' };
const rotated = { ...signer, key: 'next-private-key' };
const at = (version: string, text: string) => ({ version, reveal: () => text });
const sent = asSent(signer, at('5', 'first'));
const versionOnly = { version: '5', hmac: '' };

test.each([
  ['nothing changed', true, signer, at('5', 'first'), sent, []],
  ['the Secret was annotated or made again', true, signer, at('9', 'first'), sent, []],
  ['the password changed', false, signer, at('9', 'second'), sent, []],
  ['a restore of etcd gave another password the same version', false, signer, at('5', 'second'), sent, []],
  ['none was ever sent', false, signer, at('5', 'first'), NOT_SENT, []],
  ['the record has only a version, which matches', true, signer, at('5', 'first'), versionOnly, []],
  ['the record has only an older version', false, signer, at('9', 'first'), versionOnly, []],
  ['the Atlas key was replaced', true, rotated, at('5', 'first'), sent, []],
  ['the Atlas key and the password were replaced', false, rotated, at('9', 'second'), sent, []],
  ['an older release sent another in between', false, signer, at('9', 'first'), { ...sent, version: '7' }, []],
  ['it was set back after a write of unknown outcome', false, signer, at('9', 'first'), sent, [replacementEntry(sent)]],
  [
    'the Secret was annotated while an acknowledged write rolls out',
    true,
    signer,
    at('9', 'second'),
    asSent(signer, at('7', 'second')),
    [replacementEntry(sent)],
  ],
])('when %s, that Atlas has the password is %s', (_why, expected, who, password, recorded, applied) => {
  expect(wasSent(who, password, recorded, applied)).toBe(expected);
});

test('the right guess gives another HMAC without the Atlas key, and so does the same password in another object', () => {
  const hashOf = (who) => asSent(who, at('5', 'first')).hmac.split('.')[1];
  expect(new Set([signer, rotated, { ...signer, uid: 'uid-2' }].map(hashOf)).size).toBe(3);
});
