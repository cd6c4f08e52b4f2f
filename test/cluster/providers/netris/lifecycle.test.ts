import { allocation, controller, site, subnet } from '../../../../src/providers/netris/index.ts';
import { startNetrisSimulator } from '../../../../src/sandbox/simulators/netris/index.ts';
import { describeLifecycle } from '../../../../src/testing/index.ts';
import {
  allocationSpec,
  controllerSpec,
  operatorFor,
  RECLAIM,
  siteSpec,
  subnetSpec,
} from '../../../support/netris/stage.ts';

/** A Netris of its own for each path. It allows namesakes, so that a repeated create shows. */
function stageOf({ table, name, drift, plant, seed = () => {}, sibling, ...stage }) {
  return async () => {
    const sim = await startNetrisSimulator({ behaviour: { unavailableAddress: 'accepted' } });
    seed(sim.state);
    const rows = sim.state[table];
    const bystander = rows.add({ name: 'bystander', ...(plant.prefix && { prefix: '172.16.0.0/16' }) });
    const subject = (own: string) => ({
      name: own,
      look: () => rows.named(own).map((row) => ({ id: row.id, state: structuredClone(row) })),
      drift: () => rows.named(own).map((row) => Object.assign(row, drift)),
      remove: () => rows.named(own).map(({ id }) => rows.remove(id)),
      plant: () => rows.add({ name: own, ...plant }),
    });
    return {
      ...stage,
      ...subject(name),
      sibling: sibling && ((index) => ({ ...subject(`${name}-${index}`), ...sibling(index) })),
      keep: { metadata: { annotations: { [RECLAIM]: 'retain' } } },
      // Specs name their parents as Netris does, so another namespace needs no copy of them.
      inOtherNamespace: {},
      operator: operatorFor(sim),
      bystanders: () => structuredClone(rows.get(bystander.id)),
      credentials: [sim.password],
      close: () => sim.stop(),
    };
  };
}

describeLifecycle(site, {
  stage: stageOf({
    table: 'sites',
    name: 'west',
    original: { spec: siteSpec, state: { publicAsn: 64_600, rohProfile: 2, siteMesh: 'hub', aclPolicy: 'deny' } },
    edited: {
      spec: { ...siteSpec, vmAsn: 0, rohRoutingProfile: 'full', aclDefaultPolicy: 'permit' },
      state: { vmAsn: 0, rohProfile: 3, aclPolicy: 'permit' },
    },
    drift: { siteMesh: 'spoke', rohProfile: 1 },
    plant: { publicAsn: 65_000 },
  }),
});

describeLifecycle(allocation, {
  stage: stageOf({
    table: 'allocations',
    name: 'block',
    original: { spec: allocationSpec, state: { prefix: '10.40.0.0/16', tenantId: 1 } },
    edited: { spec: { prefix: '10.40.0.0/15', tenant: 'DevOps' }, state: { prefix: '10.40.0.0/15', tenantId: 2 } },
    invalid: { ...allocationSpec, prefix: '010.40.0.0/16' },
    drift: { prefix: '10.50.0.0/16' },
    plant: { prefix: '10.60.0.0/16' },
  }),
});

describeLifecycle(subnet, {
  kinds: [allocation, site],
  stage: stageOf({
    table: 'subnets',
    name: 'loopbacks',
    seed: ({ sites }) => sites.add({ name: 'west' }),
    dependency: { kind: allocation, name: 'block', spec: allocationSpec },
    original: { spec: subnetSpec, state: { purpose: 'loopback', defaultGateway: '', siteIds: [2] } },
    edited: {
      spec: { ...subnetSpec, purpose: 'management', defaultGateway: '10.40.0.1', sites: ['west', 'Default'] },
      state: { purpose: 'management', defaultGateway: '10.40.0.1', siteIds: [1, 2] },
    },
    invalid: { ...subnetSpec, defaultGateway: '10.40.0.1/24' },
    drift: { purpose: 'inactive', siteIds: [] },
    plant: { prefix: '10.40.9.0/24' },
  }),
});

describeLifecycle(controller, {
  kinds: [site, subnet],
  stage: stageOf({
    table: 'devices',
    name: 'ctl',
    dependency: { kind: site, name: 'west', spec: siteSpec },
    original: { spec: controllerSpec, state: { description: 'Rack 4', mainAddress: '10.40.0.200', tenantId: 1 } },
    edited: {
      spec: { ...controllerSpec, description: 'Rack "9"', mainIp: '10.40.0.201' },
      state: { description: 'Rack "9"', mainAddress: '10.40.0.201' },
    },
    invalid: { ...controllerSpec, tenant: 'DevOps' },
    drift: { description: 'Typed into the console' },
    plant: { description: "Someone else's" },
    sibling: (index) => ({
      original: { spec: { ...controllerSpec, mainIp: `10.40.1.${index + 1}` }, state: { description: 'Rack 4' } },
      edited: {
        spec: { ...controllerSpec, mainIp: `10.40.1.${index + 1}`, description: 'Rack 9' },
        state: { description: 'Rack 9' },
      },
    }),
  }),
});
