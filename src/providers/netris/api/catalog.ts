import { z } from 'zod';
import { Failure, type Host, path } from '../../../api/index.ts';
import type { Login } from './login.ts';
import { failureOf, parseData } from './reply.ts';
import {
  deviceRow,
  type DeviceRow,
  type IpamRow,
  ipamRows,
  type Pointer,
  siteRow,
  type SiteRow,
  tenantRow,
} from './rows.ts';
import { SharedList } from '../../../kit/index.ts';
import type { Row } from './rows.ts';

/** Netris does not page, and a row of the inventory takes a few kilobytes. */
const maxListBytes = 256 * 1024 * 1024;

/** The four lists of one controller. */
export class Catalog {
  readonly tenants: SharedList<Row>;
  readonly sites: SharedList<SiteRow>;
  readonly devices: SharedList<DeviceRow>;
  readonly ipam: SharedList<IpamRow>;

  constructor(login: Login, vpcId: number, { http, signal }: Pick<Host<unknown>, 'http' | 'signal'>) {
    const listAt = <Item extends Row>(address: string, schema: z.ZodType<Item[]>): SharedList<Item> =>
      new SharedList(async () => {
        const outcome = await login.send(http, { method: 'GET', path: address, maxReplyBytes: maxListBytes });
        if (!outcome.ok) throw failureOf(`GET ${address}`, outcome);
        return parseData(`GET ${address}`, schema, outcome.data);
      }, signal);
    this.tenants = listAt('/api/tenants', z.array(tenantRow));
    this.sites = listAt('/api/v2/sites', z.array(siteRow));
    this.devices = listAt('/api/v2/hw', z.array(deviceRow));
    this.ipam = listAt(path`/api/v2/ipam?filterByVpc=${vpcId}`, ipamRows);
  }

  /** Waits while there is none of that name. The message starts as netris-operator's does. */
  async idOf(noun: 'site' | 'tenant', name: string): Promise<number> {
    const found = await this.#listOf(noun).find((listing) => listing.named(name)[0]);
    if (found) return found.id;
    throw Failure.wait(
      `invalid ${noun} '${name}': Netris has no ${noun} of that name. Create it, or correct the spec.`,
    );
  }

  async nameOf(noun: 'site' | 'tenant', { id, name }: Pointer): Promise<string> {
    if (name !== undefined || id === undefined) return name ?? '';
    return (await this.#listOf(noun).find((listing) => listing.withId(id)[0]))?.name ?? `#${id}`;
  }

  #listOf(noun: 'site' | 'tenant'): SharedList<Row> {
    return noun === 'site' ? this.sites : this.tenants;
  }
}
