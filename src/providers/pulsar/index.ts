import type { Kind } from '../../api/index.ts';
import { pulsarConnection } from './connection/kind.ts';
import { pulsarGeoReplication } from './geo-replication.ts';
import { pulsarNamespace } from './namespace.ts';
import { pulsarPermission } from './permission/kind.ts';
import { pulsarTenant } from './tenant.ts';
import { pulsarTopic } from './topic.ts';

export { pulsarConnection, pulsarGeoReplication, pulsarNamespace, pulsarPermission, pulsarTenant, pulsarTopic };

export const pulsarKinds: readonly Kind[] = [
  pulsarConnection,
  pulsarGeoReplication,
  pulsarTenant,
  pulsarNamespace,
  pulsarTopic,
  pulsarPermission,
];
