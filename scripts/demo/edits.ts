/** A change to one of the examples, and where it must then show in the provider's inventory. */
export interface Edit {
  readonly object: string;
  /** Merged into its spec. */
  readonly spec: object;
  readonly resource: string;
  readonly field: string;
  readonly value: unknown;
}

/** By provider. */
export const EDITS: Readonly<Record<string, Edit>> = {
  vault: {
    object: 'vaulttransitkey/card-numbers',
    spec: { exportable: true },
    resource: 'mount/managed/transit_engine/default/payments/key/card-numbers',
    field: 'exportable',
    value: true,
  },
  pulsar: {
    object: 'pulsartopic/orders-placed',
    spec: { partitions: 6 },
    resource: 'topic/persistent://shop/orders/placed',
    field: 'partitions',
    value: 6,
  },
  atlas: {
    object: 'atlasdeployment/orders',
    spec: { deploymentSpec: { tags: [{ key: 'team', value: 'payments' }] } },
    resource: 'project/Shop/cluster/orders',
    field: 'tags.0.value',
    value: 'payments',
  },
  netris: {
    object: 'controller.k8s.netris.ai/rotterdam-primary',
    spec: { description: 'Rack 5, bottom' },
    resource: 'controller/rotterdam-primary',
    field: 'description',
    value: 'Rack 5, bottom',
  },
};

export const PROVIDERS = Object.keys(EDITS);
