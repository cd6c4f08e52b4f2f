import type { OneOffRequests } from '../../../../kit/index.ts';
import { reportedAs } from '../../client/errors.ts';
import type { BlockContext } from '../block.ts';
import { inheritedWindow, windowRoute } from './maintenance-window.ts';

/** The switches in `maintenanceWindow` that concern only the next maintenance. */
export const maintenanceRequests: OneOffRequests<BlockContext> = {
  note: 'maintenance',
  inherited: inheritedWindow,
  send: {
    startASAP(context) {
      const body = { dayOfWeek: context.spec.maintenanceWindow?.dayOfWeek, startASAP: true };
      return context.client.api.send('PATCH', windowRoute(context), body);
    },
    defer(context) {
      const sent = context.client.api.send('POST', { path: `${windowRoute(context).path}/defer` });
      return reportedAs({ reason: 'ProjectWindowNotDeferredInAtlas' }, sent);
    },
  },
};
