import { z } from 'zod';
import { type Change, type KubeObject, path } from '../../../../api/index.ts';
import { FieldTable, type Part, type Values } from '../../../../kit/index.ts';
import { maybe } from '../../client/api.ts';
import { reportedAs } from '../../client/errors.ts';
import { lastApplied } from '../../last-applied.ts';
import { type BlockContext, projectOf } from '../block.ts';
import { maintenanceWindowSpec } from '../spec.ts';

/** The field, and its key among the applied entries: only a window that the object set is reset. */
const field = 'maintenanceWindow';

type WindowSpec = z.output<typeof maintenanceWindowSpec> | undefined;

const liveWindow = z.object({
  dayOfWeek: maybe(z.number()),
  hourOfDay: maybe(z.number()).transform((hour) => hour ?? 0),
  autoDeferOnceEnabled: maybe(z.boolean()).transform(Boolean),
});

const rows = { dayOfWeek: {}, hourOfDay: {}, autoDefer: { wire: 'autoDeferOnceEnabled' } };
const slot = new FieldTable(maintenanceWindowSpec, rows, `${field}.`);
const slotOf = (spec: WindowSpec): Values => ({ hourOfDay: 0, autoDefer: false, ...spec });

const hasWindow = (spec: WindowSpec): boolean => spec?.dayOfWeek !== undefined;
const inherited = (object: KubeObject): WindowSpec => maintenanceWindowSpec.safeParse(lastApplied(object)[field]).data;
const pathOf = (context: BlockContext): string => path`/groups/${projectOf(context).id}/maintenanceWindow`;

function requestIn(spec: WindowSpec): '' | 'defer' | 'startASAP' {
  if (spec?.startASAP) return 'startASAP';
  return spec?.defer ? 'defer' : '';
}

interface State {
  readonly slotChanges: readonly Change[];
  /** The one-off request in the spec, `defer` or `startASAP`, if it has yet to be sent. Else empty. */
  readonly unsent: string;
}

export const maintenanceWindowBlock: Part<BlockContext, State> = {
  field,
  condition: 'MaintenanceWindowReady',
  failedReason: 'ProjectWindowNotCreatedInAtlas',
  isWanted: ({ spec }) => hasWindow(spec[field]),
  owns: (entry) => entry === field,
  entries: ({ spec }) => (hasWindow(spec[field]) ? [field] : []),
  inheritedEntries: (object) => (hasWindow(inherited(object)) ? [field] : []),
  async observe(context) {
    const { client, spec, held, object } = context;
    const read = client.api.get({ path: pathOf(context) }, liveWindow);
    const live = await reportedAs({ reason: 'ProjectWindowNotObtainedFromAtlas' }, read);
    const found = await slot.read(live, context);
    // Atlas shows a project without a window as day 0.
    const removal = live.dayOfWeek ? [{ field, from: found, to: undefined }] : [];
    const slotChanges = hasWindow(spec[field]) ? slot.diff(slotOf(spec[field]), found) : removal;
    const request = requestIn(spec[field]);
    const isSent = (held?.notes['maintenance'] ?? requestIn(inherited(object))) === request;
    return { state: { slotChanges, unsent: isSent ? '' : request }, notes: { maintenance: isSent ? request : '' } };
  },
  diff: (_context, { slotChanges, unsent }) => [
    ...slotChanges,
    ...(unsent ? [{ field: `${field}.${unsent}`, from: false, to: true }] : []),
  ],
  async apply(context, { slotChanges, unsent }) {
    const { api } = context.client;
    const window = context.spec[field];
    const route = { path: pathOf(context) };
    if (!hasWindow(window)) await reportedAs({ reason: 'projectWindowNotDeletedInAtlas' }, api.send('DELETE', route));
    else if (slotChanges.length > 0) await api.send('PATCH', route, await slot.updateBody(slotOf(window), context));
    if (unsent === 'startASAP') await api.send('PATCH', route, { dayOfWeek: window?.dayOfWeek, startASAP: true });
    if (unsent === 'defer') {
      await reportedAs(
        { reason: 'ProjectWindowNotDeferredInAtlas' },
        api.send('POST', { path: `${route.path}/defer` }),
      );
    }
    return { notes: { maintenance: requestIn(window) } };
  },
};
