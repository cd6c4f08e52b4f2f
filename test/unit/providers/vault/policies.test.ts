import { expect, test } from 'vitest';
import { grantsExactly, otherEngineIn, policyName, policyText } from '../../../../src/providers/vault/key/policies.ts';

const key = { engine: { namespace: 'shop', name: 'pay' }, name: 'cards' };
const at = 'managed/transit_engine/shop/pay';
const rule = (path: string, capability = 'update') => `path "${path}" {\n  capabilities = ["${capability}"]\n}`;
const plain = rule(`${at}/datakey/plaintext/cards`);
const wrapped = rule(`${at}/datakey/wrapped/cards`);

test('a policy has the name that heist grants', () => {
  expect(policyName('sign', key)).toBe('managed.transit.key.sign.shop.cards');
});

test.for([
  ['read', [rule(`${at}/keys/cards`, 'read')]],
  ['encrypt', [rule(`${at}/encrypt/cards`)]],
  ['decrypt', [rule(`${at}/decrypt/cards`)]],
  ['rewrap', [rule(`${at}/rewrap/cards`)]],
  ['datakey', [plain, wrapped]],
  ...(['hmac', 'sign', 'verify'] as const).map((use) => [
    use,
    ['', '/sha2-224', '/sha2-256', '/sha2-384', '/sha2-512'].map((hash) => rule(`${at}/${use}/cards${hash}`)),
  ]),
])('the %s policy has its rules and no others', ([use, rules]) => {
  expect(policyText(use, key)).toBe(rules.join('\n'));
});

test.for([
  ['in another order', `${wrapped}\n\n${plain}\n`, true],
  ['on one line', `${plain}${wrapped}`.replaceAll('\n', ' '), true],
  ['short of a rule', plain, false],
  ['with a further rule', `${plain}\n${wrapped}\n${rule('sys/*')}`, false],
  ['with a further rule of another form', `${plain}\n${wrapped}\npath "*" { policy = "sudo" }`, false],
  ['with a further capability', `${plain}\n${wrapped.replace('"update"', '"update", "delete"')}`, false],
  ['with a rule commented out', `${plain}\n# ${wrapped.replaceAll('\n', ' ')}`, false],
  ['empty', '', false],
])('a policy %s', ([, text, isEqual]) => {
  expect(grantsExactly(text, 'datakey', key)).toBe(isEqual);
});

test.for([
  ['a namesake in another engine', 'managed/transit_engine/shop/old/keys/cards', { namespace: 'shop', name: 'old' }],
  ['this key', `${at}/keys/cards`, undefined],
  ['another key', 'managed/transit_engine/shop/old/keys/other', undefined],
  ['another namespace', 'managed/transit_engine/bank/old/keys/cards', undefined],
  ['a glob', 'managed/transit_engine/shop/*/keys/cards', undefined],
])('the other engine in a policy for %s', ([, path, engine]) => {
  expect(otherEngineIn(rule(path, 'read'), 'read', key)).toEqual(engine);
});
