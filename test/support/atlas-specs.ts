/** Specs, and bodies for the simulator's console, that the Atlas tests share. */
export const projectRef = { name: 'shop' };

export function region(changes: object = {}) {
  return {
    providerName: 'AWS',
    regionName: 'US_EAST_1',
    priority: 7,
    electableSpecs: { instanceSize: 'M10', nodeCount: 3 },
    ...changes,
  };
}

/** Also a valid body for creating the cluster in the console. */
export function clusterBlock(changes: object = {}, regions: object[] = [region()]) {
  return { name: 'orders', clusterType: 'REPLICASET', replicationSpecs: [{ regionConfigs: regions }], ...changes };
}

export function dedicated(changes: object = {}, regions?: object[]) {
  return { projectRef, deploymentSpec: clusterBlock(changes, regions) };
}

export const tenant = region({
  providerName: 'TENANT',
  backingProviderName: 'AWS',
  electableSpecs: { instanceSize: 'M0' },
});

export function flex(changes: object = {}) {
  const providerSettings = { backingProviderName: 'AWS', regionName: 'US_EAST_1' };
  return { projectRef, flexSpec: { name: 'orders', providerSettings, ...changes } };
}

export function legacy(settings: object = {}, changes: object = {}) {
  const providerSettings = { providerName: 'AWS', regionName: 'US_EAST_1', instanceSizeName: 'M10', ...settings };
  return { projectRef, deploymentSpec: { name: 'orders', providerSettings, ...changes } };
}

export function user(changes: object = {}) {
  return {
    projectRef,
    username: 'app',
    passwordSecretRef: { name: 'app-password' },
    roles: [{ roleName: 'readWrite', databaseName: 'orders' }],
    ...changes,
  };
}

export function federation(changes: object = {}) {
  const dataSources = [{ storeName: 'web', urls: ['https://data.example/rows.csv'] }];
  return {
    projectRef,
    name: 'lake',
    storage: {
      stores: [{ name: 'web', provider: 'http' }],
      databases: [{ name: 'open', collections: [{ name: 'rows', dataSources }] }],
    },
    ...changes,
  };
}

export function accessList(...entries: (string | object)[]) {
  return { projectRef, entries: entries.map((entry) => (typeof entry === 'string' ? { cidrBlock: entry } : entry)) };
}

export const dailyPolicy = {
  items: [{ frequencyType: 'daily', frequencyInterval: 1, retentionUnit: 'days', retentionValue: 9 }],
};

/** A date this far ahead, in whole seconds. */
export function inSeconds(seconds: number): string {
  return new Date(Math.ceil(Date.now() / 1000 + seconds) * 1000).toISOString().replace('.000', '');
}
