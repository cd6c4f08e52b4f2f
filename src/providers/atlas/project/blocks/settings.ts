import { path } from '../../../../api/index.ts';
import { restPart } from '../../../../kit/index.ts';
import type { Route } from '../../client/api.ts';
import { type BlockContext, projectOf } from '../block.ts';
import { projectSettings } from '../spec.ts';

const route = (context: BlockContext): Route => ({ path: path`/groups/${projectOf(context).id}/settings` });

export const settingsBlock = restPart({
  field: 'settings',
  condition: 'ProjectSettingsReady',
  failedReason: 'ProjectSettingsReady',
  schema: projectSettings,
  live: projectSettings,
  read: route,
  write: (context) => ['PATCH', route(context)],
  fields: {
    isCollectDatabaseSpecificsStatisticsEnabled: {},
    isDataExplorerEnabled: {},
    isExtendedStorageSizesEnabled: {},
    isPerformanceAdvisorEnabled: {},
    isRealtimePerformancePanelEnabled: {},
    isSchemaAdvisorEnabled: {},
  },
});
