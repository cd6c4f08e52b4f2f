import type { Behaviour } from './behaviour.ts';

export interface Row {
  id: number;
  name: string;
}

export interface Site extends Row {
  publicAsn: number;
  rohAsn: number;
  vmAsn: number;
  rohProfile: number;
  siteMesh: string;
  aclPolicy: string;
  switchFabric: string;
  vlanRange: string;
}

export interface Device extends Row {
  type: 'controller' | 'switch' | 'softgate';
  description: string;
  /** Empty when it has none. */
  mainAddress: string;
  siteId: number;
  tenantId: number;
  maintenanceMode: boolean;
}

export interface Allocation extends Row {
  prefix: string;
  description: string;
  tenantId: number;
  vpcId: number;
}

export interface Subnet extends Allocation {
  purpose: string;
  defaultGateway: string;
  siteIds: number[];
  tags: string[];
}

/** Rows by id. Each table counts from 1, so an allocation and a subnet can have the same id. */
export class Table<Stored extends Row> {
  readonly #rows = new Map<number, Stored>();
  readonly #addedAt = new Map<number, number>();
  readonly #complete: (row: Row) => Stored;
  #lastId = 0;

  constructor(complete: (row: Row) => Stored) {
    this.#complete = complete;
  }

  /** Stores a row unchecked, with defaults for what is left out. The result is live: editing it edits the table. */
  add(fields: Partial<Omit<Stored, 'id'>> & { name: string }): Stored {
    const row = { ...this.#complete({ id: ++this.#lastId, name: fields.name }), ...fields };
    this.#rows.set(row.id, row);
    this.#addedAt.set(row.id, performance.now());
    return row;
  }

  get(id: number): Stored | undefined {
    return this.#rows.get(id);
  }

  all(): Stored[] {
    return [...this.#rows.values()];
  }

  named(name: string): Stored[] {
    return this.all().filter((row) => row.name === name);
  }

  remove(id: number): void {
    this.#rows.delete(id);
    this.#addedAt.delete(id);
  }

  /** Whether a read that lags by this much shows the row. */
  shows(id: number, lagMs: number): boolean {
    return performance.now() - (this.#addedAt.get(id) ?? Infinity) >= lagMs;
  }

  shown(lagMs: number): Stored[] {
    return this.all().filter((row) => this.shows(row.id, lagMs));
  }
}

export interface State {
  readonly tenants: Table<Row>;
  readonly sites: Table<Site>;
  readonly devices: Table<Device>;
  readonly allocations: Table<Allocation>;
  readonly subnets: Table<Subnet>;
}

/** What a request works on. */
export interface World extends State {
  readonly behaviour: Behaviour;
}

export const defaultVpcId = 1;

/** A fresh controller: the tenants `Admin` and `DevOps`, and the site `Default`. */
export function createState(): State {
  const block = { prefix: '10.0.0.0/8', description: '', tenantId: 1, vpcId: defaultVpcId };
  const state: State = {
    tenants: new Table((row) => row),
    sites: new Table((row) => ({
      ...row,
      publicAsn: 65_001,
      rohAsn: 65_500,
      vmAsn: 65_501,
      rohProfile: 1,
      siteMesh: 'disabled',
      aclPolicy: 'permit',
      switchFabric: 'netris',
      vlanRange: '2-4094',
    })),
    devices: new Table<Device>((row) => ({
      ...row,
      type: 'controller',
      description: '',
      mainAddress: '',
      siteId: 1,
      tenantId: 1,
      maintenanceMode: false,
    })),
    allocations: new Table((row) => ({ ...row, ...block })),
    subnets: new Table<Subnet>((row) => ({
      ...row,
      ...block,
      purpose: 'common',
      defaultGateway: '',
      siteIds: [],
      tags: [],
    })),
  };
  state.tenants.add({ name: 'Admin' });
  state.tenants.add({ name: 'DevOps' });
  // Four-byte ASNs occur in Netris, although the Site CRD stops at 65534.
  state.sites.add({ name: 'Default', publicAsn: 4_200_000_001 });
  return state;
}

/** Everything a client can create, as copies, by `table/name`. A later namesake has `#id` after its name. */
export function inventoryOf({ sites, devices, allocations, subnets }: State): Record<string, unknown> {
  const inventory: Record<string, unknown> = {};
  const enter = (table: string, row: Row): void => {
    const key = `${table}/${row.name}`;
    inventory[key in inventory ? `${key}#${row.id}` : key] = structuredClone(row);
  };
  for (const site of sites.all()) enter('site', site);
  for (const allocation of allocations.all()) enter('allocation', allocation);
  for (const subnet of subnets.all()) enter('subnet', subnet);
  for (const device of devices.all()) enter(device.type, device);
  return inventory;
}
