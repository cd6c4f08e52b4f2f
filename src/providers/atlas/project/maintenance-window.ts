import { z } from 'zod';
import { type Change, changedFields, type Held, type KubeObject, path } from '../../../index.ts';
import { type Api, maybe } from '../client/api.ts';
import { reportedAs } from '../client/errors.ts';
import { lastApplied } from '../last-applied.ts';
import { maintenanceWindowSpec } from './spec.ts';

/** The field, and its key among the applied entries: only a window that the object set is reset. */
export const WINDOW = 'maintenanceWindow';
export const WINDOW_CONDITION = 'MaintenanceWindowReady';

type WindowSpec = z.output<typeof maintenanceWindowSpec> | undefined;

const liveWindow = z.object({
  dayOfWeek: maybe(z.number()),
  hourOfDay: maybe(z.number()),
  autoDeferOnceEnabled: maybe(z.boolean()),
});

export interface WindowState {
  readonly live: z.output<typeof liveWindow>;
  /** The one-off request in the spec, `defer` or `startASAP`, if it has been sent. Else empty. */
  readonly sent: string;
}

export function hasWindow(spec: WindowSpec): boolean {
  return spec?.dayOfWeek !== undefined;
}

export function requestIn(spec: WindowSpec): '' | 'defer' | 'startASAP' {
  if (spec?.startASAP) return 'startASAP';
  return spec?.defer ? 'defer' : '';
}

export function inheritedWindow(object: KubeObject): WindowSpec {
  return maintenanceWindowSpec.safeParse(lastApplied(object)[WINDOW]).data;
}

const routeOf = (projectId: string): { path: string } => ({ path: path`/groups/${projectId}/maintenanceWindow` });

export async function observeWindow(
  { api, object, held }: { readonly api: Api; readonly object: KubeObject; readonly held: Held | undefined },
  projectId: string,
  spec: WindowSpec,
): Promise<WindowState> {
  const label = { reason: 'ProjectWindowNotObtainedFromAtlas', condition: WINDOW_CONDITION };
  const live = await reportedAs(label, api.get(routeOf(projectId), liveWindow));
  const sent = held?.notes['maintenance'] ?? requestIn(inheritedWindow(object));
  return { live, sent: sent === requestIn(spec) ? sent : '' };
}

function slotChanges(spec: WindowSpec, { live }: WindowState): Change[] {
  const slot = {
    dayOfWeek: live.dayOfWeek,
    hourOfDay: live.hourOfDay ?? 0,
    autoDefer: live.autoDeferOnceEnabled ?? false,
  };
  // Atlas shows a project without a window as day 0.
  if (!hasWindow(spec)) return live.dayOfWeek ? [{ field: WINDOW, from: slot, to: undefined }] : [];
  return changedFields(
    slot,
    {
      dayOfWeek: spec?.dayOfWeek,
      hourOfDay: spec?.hourOfDay ?? 0,
      autoDefer: spec?.autoDefer ?? false,
    },
    `${WINDOW}.`,
  );
}

export function windowChanges(spec: WindowSpec, state: WindowState): Change[] {
  const request = requestIn(spec);
  return [
    ...slotChanges(spec, state),
    ...(request === state.sent ? [] : [{ field: `${WINDOW}.${request}`, from: false, to: true }]),
  ];
}

export async function applyWindow(api: Api, projectId: string, spec: WindowSpec, state: WindowState): Promise<void> {
  const route = routeOf(projectId);
  const step = (reason: string, call: Promise<unknown>): Promise<unknown> =>
    reportedAs({ reason, condition: WINDOW_CONDITION }, call);
  if (!hasWindow(spec)) {
    await step('projectWindowNotDeletedInAtlas', api.send('DELETE', route));
    return;
  }
  if (slotChanges(spec, state).length > 0) {
    const slot = {
      dayOfWeek: spec?.dayOfWeek,
      hourOfDay: spec?.hourOfDay ?? 0,
      autoDeferOnceEnabled: spec?.autoDefer ?? false,
    };
    await step('ProjectWindowNotCreatedInAtlas', api.send('PATCH', route, slot));
  }
  if (requestIn(spec) === state.sent) return;
  await (spec?.startASAP
    ? step('ProjectWindowNotCreatedInAtlas', api.send('PATCH', route, { dayOfWeek: spec.dayOfWeek, startASAP: true }))
    : step('ProjectWindowNotDeferredInAtlas', api.send('POST', { path: `${route.path}/defer` })));
}
