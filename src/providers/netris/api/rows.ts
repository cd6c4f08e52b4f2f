import { z } from 'zod';
import { type Range, rangeOf } from '../range.ts';

// Netris sends numbers as strings at times, and null or nothing for most things that are not set.
const numeric = z.union([z.int(), z.string().regex(/^\d+$/).transform(Number)]);
const text = z
  .union([z.string(), z.number().transform(String)])
  .nullish()
  .transform((value) => value ?? '');
const optionalNumber = numeric.optional().catch(undefined);
const optionalText = z.string().min(1).optional().catch(undefined);

const id = numeric.refine((value) => value > 0, 'expected an id above 0');
const row = { id, name: z.union([z.string(), z.number().transform(String)]) };

export interface Row {
  readonly id: number;
  readonly name: string;
}

const pointer = z.object({ id: optionalNumber, name: optionalText });
const optionalPointer = pointer.nullish().transform((value) => value ?? {});

/** A site or a tenant, as another row names it. */
export type Pointer = z.infer<typeof pointer>;

export const created = z.object({ id });

export const tenantRow = z.object(row);

export const siteRow = z.object({
  ...row,
  publicAsn: optionalNumber,
  rohAsn: optionalNumber,
  vmAsn: optionalNumber,
  rohProfile: z.object({ id: optionalNumber }).nullish(),
  siteMesh: z.object({ value: optionalText }).nullish(),
  aclPolicy: optionalText,
  switchFabric: text,
  vlanRange: text,
  vlanRangeAutoAssign: optionalText,
  switchFabricProviders: z.record(z.string(), z.record(z.string(), z.unknown()).nullable()).optional().catch(undefined),
});
export type SiteRow = z.infer<typeof siteRow>;

export const deviceRow = z
  .object({
    ...row,
    type: z.string(),
    description: text,
    mainAddress: text,
    mainIP: z.object({ address: text }).nullish(),
    mgmtIP: z.object({ address: text }).nullish(),
    site: optionalPointer,
    tenant: optionalPointer,
    maintenanceMode: z
      .union([z.boolean(), text.transform((value) => value === '1' || value === 'true')])
      .default(false),
  })
  .transform(({ mainAddress, mainIP, mgmtIP, ...device }) => ({
    ...device,
    mainIp: mainIP?.address || (mainAddress === 'auto' ? '' : mainAddress),
    managementIp: mgmtIP?.address ?? '',
  }));
export type DeviceRow = z.infer<typeof deviceRow>;

const ipamFields = z.object({
  ...row,
  type: z.string(),
  prefix: text,
  description: text,
  purpose: text,
  defaultGateway: text,
  tenant: optionalPointer,
  sites: z.array(pointer).nullish(),
  tags: z.array(z.unknown()).nullish(),
});

type IpamNode = z.infer<typeof ipamFields> & { readonly children?: readonly IpamNode[] | null | undefined };
const ipamNode: z.ZodType<IpamNode> = ipamFields.extend({ children: z.lazy(() => z.array(ipamNode)).nullish() });

/** An allocation or a subnet. */
export type IpamRow = IpamNode & { readonly range: Range | undefined };

function flatten(nodes: readonly IpamNode[], rows: IpamRow[] = []): IpamRow[] {
  for (const node of nodes) {
    rows.push({ ...node, range: rangeOf(node.prefix) });
    flatten(node.children ?? [], rows);
  }
  return rows;
}

export const ipamRows = z.array(ipamNode).transform((nodes) => flatten(nodes));
