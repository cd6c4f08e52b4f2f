import fc from 'fast-check';
import { expect, test } from 'vitest';
import { connectionSecret, type Server } from '../../../../src/providers/atlas/user/connection-secrets.ts';
import { secretName, toLabelValue } from '../../../../src/providers/atlas/user/secret-names.ts';

const project = { id: 'aa0000000000000000000001', name: 'My Project' };
const login = { username: 'app', password: 'pw' };

function dataOf(server: Server, who = login): Record<string, string> {
  const { data } = connectionSecret(project, server, who).body as { data: Record<string, string> };
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

test.each([
  [['My Project', 'Cluster0', 'app_user'], 'my-project-cluster0-app-user'],
  [['a--b', 'c', 'd.e'], 'a--b-c-d.e'],
  [['A--b', 'c', '_d_'], 'a-b-c-d'],
  [['Größe', 'c', 'jo@example.com'], 'gr-e-c-jo-example.com'],
  [['p', 'c', '___'], 'p-c'],
  [['p', 'c', 'u'.repeat(300)], `p-c-${'u'.repeat(249)}`],
] as const)('%j is named as the Atlas operator names it', ([projectName, cluster, username], name) => {
  expect(secretName(projectName, cluster, username)).toBe(name);
});

test.each([
  [['Shop', 'orders', 'CN=billing,O=Example Inc.,C=US'], 'shop-orders-cn-billing-o-example-inc-c-us-0f727c79b1'],
  [['Example Inc. (EU)', 'orders', 'app'], 'example-inc-eu-orders-app-76874f5fcc'],
  [['p', 'c', 'a..b'], 'p-c-a-b-5487eabd74'],
] as const)(
  '%j, whose name Kubernetes would refuse, gets one that never changes',
  ([projectName, cluster, username], name) => {
    expect(secretName(projectName, cluster, username)).toBe(name);
  },
);

test('every name is valid, and names that need repair stay apart', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'B', '.', '-', ' ', ',', 'é', 'x'.repeat(80)), maxLength: 8 });
  fc.assert(
    fc.property(text, text, text, (projectName, cluster, username) => {
      const name = secretName(projectName, cluster, username);
      expect(name.length).toBeLessThanOrEqual(253);
      for (const label of name.split('.')) expect(label).toMatch(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/);
      expect(secretName('Inc. EU', cluster, `${username},`)).not.toBe(secretName('Inc. EU', cluster, `${username} `));
    }),
    { seed: 20261230, numRuns: 2000 },
  );
});

test('a cluster label keeps its case where it is valid', () => {
  expect(['Cluster0', 'My_Lake 1', 'C'.repeat(64)].map(toLabelValue)).toEqual([
    'Cluster0',
    'my_lake-1',
    'c'.repeat(63),
  ]);
});

test('a login is escaped as Go does it, and is never read as a replacement pattern', () => {
  const server = { name: 'c', connectionStrings: { standard: 'mongodb://a:1,b:2/?ssl=true&x=@' } };
  expect(
    dataOf(server, { username: 'CN=a,O=b', password: "-_.~$&+,;= !'()*@/:?#%é😀" })['connectionStringStandard'],
  ).toBe('mongodb://CN=a,O=b:-_.~$&+,;=%20%21%27%28%29%2A%40%2F%3A%3F%23%25%C3%A9%F0%9F%98%80@a:1,b:2/?ssl=true&x=@');
});

test('the peering address comes first, and each private endpoint after it gets a number', () => {
  const connectionStrings = {
    standardSrv: 'mongodb+srv://public',
    private: 'mongodb://peer',
    privateSrv: 'mongodb+srv://peer',
    privateEndpoint: [
      {
        connectionString: 'mongodb://link',
        srvConnectionString: 'mongodb+srv://link',
        srvShardOptimizedConnectionString: 'mongodb+srv://lb',
      },
    ],
  };
  expect(dataOf({ name: 'c', connectionStrings })).toEqual({
    ...login,
    connectionStringStandard: '',
    connectionStringStandardSrv: 'mongodb+srv://app:pw@public',
    connectionStringPrivate: 'mongodb://app:pw@peer',
    connectionStringPrivateSrv: 'mongodb+srv://app:pw@peer',
    connectionStringPrivateShard: '',
    connectionStringPrivate1: 'mongodb://app:pw@link',
    connectionStringPrivateSrv1: 'mongodb+srv://app:pw@link',
    connectionStringPrivateShard1: 'mongodb+srv://app:pw@lb',
  });
});

test("a federated instance's hosts are joined by commas", () => {
  expect(dataOf({ name: 'lake', hostnames: ['a', 'b'] })).toEqual({
    ...login,
    connectionStringStandard: 'mongodb://app:pw@a?ssl=true,mongodb://app:pw@b?ssl=true',
    connectionStringStandardSrv: '',
    connectionStringPrivate: '',
    connectionStringPrivateSrv: '',
  });
});

test('a Secret that is there already is taken over only for the same project, cluster and user', () => {
  const server = { name: 'lake', hostnames: ['a'] };
  const { replaces } = connectionSecret(project, server, login);
  const stored = ({ labels, body }: ReturnType<typeof connectionSecret>): any => ({ metadata: { labels }, ...body });
  expect(replaces!(stored(connectionSecret(project, server, { ...login, password: 'older' })))).toBe(true);
  expect(replaces!(stored(connectionSecret({ ...project, id: 'other' }, server, login)))).toBe(false);
  expect(replaces!(stored(connectionSecret(project, { ...server, name: 'Lake' }, login)))).toBe(false);
  expect(replaces!(stored(connectionSecret(project, server, { ...login, username: 'App' })))).toBe(false);
  expect(replaces!({ metadata: {} } as any)).toBe(false);
});
