import type { NodeSpecs } from '../state.ts';

/** The disk that each tier starts with, in GB: on AWS and GCP, and on Azure. */
const DEFAULT_DISK: Record<number, [number, number]> = {
  10: [10, 8],
  20: [20, 16],
  30: [40, 32],
  40: [80, 64],
  50: [160, 128],
  60: [320, 128],
};
const LARGE_DISK: [number, number] = [750, 256];

export const DEDICATED_TIER = /^[MR](10|20|30|40|50|60|80|90|100|140|200|250|300|400|600|700)(_NVME)?(_GEN_2)?$/;

export function rank(instanceSize: string): number {
  return Number.parseInt(instanceSize.slice(1), 10);
}

export function isNvme(instanceSize: string): boolean {
  return instanceSize.includes('_NVME');
}

export function defaultDiskGB(instanceSize: string, onAzure: boolean): number {
  if (isNvme(instanceSize)) return 380 * Math.ceil(rank(instanceSize) / 40);
  return (DEFAULT_DISK[rank(instanceSize)] ?? LARGE_DISK)[onAzure ? 1 : 0];
}

/** The storage fields that a cloud reports when none was asked for. */
export function defaultStorage(
  providerName: string,
  instanceSize: string,
  diskSizeGB: number,
): Pick<NodeSpecs, 'diskIOPS' | 'diskThroughput' | 'ebsVolumeType'> {
  if (providerName === 'AZURE') return { diskIOPS: 3500, diskThroughput: 125 };
  if (providerName !== 'AWS') return {};
  if (isNvme(instanceSize)) return { diskIOPS: 135_125, ebsVolumeType: 'PROVISIONED' };
  return { diskIOPS: Math.max(3000, Math.round(3 * diskSizeGB)), ebsVolumeType: 'STANDARD' };
}
