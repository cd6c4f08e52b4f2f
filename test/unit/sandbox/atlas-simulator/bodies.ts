export const region = (overrides = {}) => ({
  providerName: 'AWS',
  regionName: 'US_EAST_1',
  priority: 7,
  electableSpecs: { instanceSize: 'M10', nodeCount: 3 },
  ...overrides,
});

export const inRegions = (...regionConfigs: object[]) => ({ replicationSpecs: [{ regionConfigs }] });

export const cluster = (overrides = {}) => ({
  name: 'orders',
  clusterType: 'REPLICASET',
  ...inRegions(region()),
  ...overrides,
});

export const freeCluster = (name = 'orders') =>
  cluster({
    name,
    ...inRegions(
      region({ providerName: 'TENANT', backingProviderName: 'AWS', electableSpecs: { instanceSize: 'M0' } }),
    ),
  });

export const flexCluster = (name = 'orders') => ({
  name,
  providerSettings: { backingProviderName: 'AWS', regionName: 'US_EAST_1' },
});

export const tenantUpgrade = (name = 'orders') => ({
  name,
  providerSettings: { providerName: 'AWS', instanceSizeName: 'M10', regionName: 'US_EAST_1' },
});

export const user = (overrides = {}) => ({
  databaseName: 'admin',
  username: 'app',
  password: 'correct horse',
  roles: [{ databaseName: 'admin', roleName: 'readAnyDatabase' }],
  ...overrides,
});

export const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString();
