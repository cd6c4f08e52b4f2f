import type { Kind } from '../../index.ts';
import { atlasIpAccessList } from './access-list/kind.ts';
import { atlasBackupPolicy, atlasBackupSchedule } from './backup/kinds.ts';
import { atlasDeployment } from './deployment/kind.ts';
import { atlasDataFederation } from './federation/kind.ts';
import { atlasProject } from './project/kind.ts';
import { atlasDatabaseUser } from './user/kind.ts';

export {
  atlasBackupPolicy,
  atlasBackupSchedule,
  atlasDatabaseUser,
  atlasDataFederation,
  atlasDeployment,
  atlasIpAccessList,
  atlasProject,
};

export const atlasKinds: readonly Kind[] = [
  atlasProject,
  atlasDeployment,
  atlasDatabaseUser,
  atlasDataFederation,
  atlasIpAccessList,
  atlasBackupSchedule,
  atlasBackupPolicy,
];
