import { expect, test } from 'vitest';
import { accessAfterFailure } from '../../../../machines/decisions/access.ts';
import { decideUse, mistypedGrant } from '../../../../machines/decisions/isolation.ts';

const ON = {};
const listing = (...operatorCredentialsFor) => ({ operatorCredentialsFor });
const secret = (namespace, grant?) => ({ kind: 'Secret', namespace, name: 'key', grant });
const login = { provider: 'vault', credentials: "the operator's Vault login", hasAlternative: false };

// Every row asks on behalf of an object in the namespace `web`.
test.for([
  ['without the mode, references cross namespaces as they do upstream', undefined, secret('db'), 'allowed'],
  ['without the mode, a grant for others restricts nothing', undefined, secret('db', 'ci'), 'allowed'],
  ["without the mode, everyone has the operator's credentials", undefined, login, 'allowed'],
  ["a team's own Secret needs no grant", ON, secret('web'), 'allowed'],
  ['a grant for others does not lock the owner out', ON, secret('web', 'ci'), 'allowed'],
  ['nothing is shared unless its owner says so', ON, secret('db'), 'wait'],
  ['a grant opens the target to the namespace that it names', ON, secret('db', 'web'), 'allowed'],
  ['a grant for one team is none for another', ON, secret('db', 'ci'), 'wait'],
  ['a name must match whole, or anyone could pick a part of a granted one', ON, secret('db', 'web-2,my-web'), 'wait'],
  ['people put spaces after commas', ON, secret('db', 'ci, web ,'), 'allowed'],
  ['a YAML block has one name on each line', ON, secret('db', 'ci\r\nweb\n'), 'allowed'],
  ['an owner may share with everyone', ON, secret('db', '*'), 'allowed'],
  ['a star is no wildcard inside a name', ON, secret('db', 'w*'), 'wait'],
  ['a template that renders an empty grant shares nothing', ON, secret('db', ''), 'wait'],
  ["being listed gives no way into other teams' namespaces", listing('*'), secret('db'), 'wait'],
  ["the mode alone gives the operator's credentials to nobody", ON, login, 'stall'],
  ['a listed namespace has those of every provider', listing('ci', 'web'), login, 'allowed'],
  ['another listed namespace does not help', listing('web-2', 'vault:ci'), login, 'stall'],
  ['an entry can be limited to one provider', listing('vault:web'), login, 'allowed'],
  ['the Netris login does not bring the Vault login', listing('netris:web', 'netris:*'), login, 'stall'],
  ['one provider can serve every namespace', listing('vault:*'), login, 'allowed'],
  ['so can all of them, which leaves only the grants', listing('*'), login, 'allowed'],
  ["a namespace with a provider's name is only a namespace", listing('vault'), login, 'stall'],
])('%s', ([, isolation, use, outcome]) => {
  expect(decideUse(isolation, 'web', use)?.remedy ?? 'allowed').toBe(outcome);
});

test('a cluster-scoped object needs no grant, and others need one to use it', () => {
  expect([decideUse(ON, '', secret('db')), decideUse(ON, '', login)]).toEqual([undefined, undefined]);
  const account = { kind: 'ClusterAccount', namespace: '', name: 'main' };
  expect(decideUse(ON, 'web', account).message).toMatch(/^ClusterAccount main is not granted to namespace web/);
  expect(decideUse(ON, 'web', { ...account, grant: 'web' })).toBeUndefined();
});

test('a refusal does not show whether the target exists, or whom else it is granted to', () => {
  const refusal = decideUse(ON, 'web', secret('db'));
  expect(decideUse(ON, 'web', secret('db', 'ci'))).toEqual(refusal);
  expect(refusal).toMatchObject({ reason: 'NotGranted' });
  expect(refusal.message).toMatch(/^Secret db\/key is not granted .* add web to its annotation stateward.dev\/allow-n/);
});

test('a refusal does not name a target that the object did not name', () => {
  expect(decideUse(ON, 'web', { ...secret('db'), discovered: true }).message).not.toMatch(/db|key/);
});

test("a refusal offers the team's own credentials only where the provider takes them", () => {
  expect(decideUse(ON, 'web', login).message).toMatch(/use\. Ask .* add vault:web to --operator-credentials-for/);
  expect(decideUse(ON, 'web', { ...login, hasAlternative: true }).message).toMatch(/credentials of your own, or ask/);
});

test.for([
  ['web, ci\n*', undefined],
  ['', undefined],
  ['web;ci', 'web;ci'],
  ['web,team-*', 'team-*'],
  ['Web', 'Web'],
])('in the grant %j, the entry that can match nothing is %j', ([grant, entry]) => {
  expect(mistypedGrant(grant)?.message.match(/has the entry "(.*?)"/)[1]).toBe(entry);
});

test('a refusal ends the access that an object had proven, so that it stops affecting other namespaces', () => {
  const proven = { state: 'proven', revision: 1 };
  const after = (reason) => accessAfterFailure(proven, { remedy: 'wait', reason, message: '', failed: 'resolve' }, 1);
  expect([after('NotGranted').state, after('DependencyMissing').state]).toEqual(['denied', 'proven']);
});
