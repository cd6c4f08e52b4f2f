import type { IpamRow } from '../api/rows.ts';
import { defaultVpcId, type Netris } from '../provider.ts';

/** Without this, Netris would create in its default VPC, where no read of ours looks. */
export function placeIn({ vpcId }: Netris): { vpc?: { id: number } } {
  return vpcId === defaultVpcId ? {} : { vpc: { id: vpcId } };
}

export function subnetsUnder({ children }: IpamRow): string[] {
  return (children ?? []).map(({ name }) => `subnet "${name}"`);
}
