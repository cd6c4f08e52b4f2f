/** Switches in a block that ask for an action, such as "start now", and that the provider does not report back. */
import type { Change, Context, KubeObject } from '../../api/index.ts';
import { valueAt } from '../fields/paths.ts';
import type { Part } from './part.ts';

/** The one-off requests of one block. */
export interface OneOffRequests<Ctx> {
  /** The note in the record that holds the name of the request that was sent. */
  readonly note: string;
  /** The call for each switch, by its field in the block. If several are on, only the first counts. */
  readonly send: Readonly<Record<string, (context: Ctx) => Promise<unknown>>>;
  /** The block as the operator that ran before last applied it. A takeover does not send its request again. */
  inherited?(object: KubeObject): unknown;
}

interface State<Inner> {
  readonly inner: Inner;
  /** The request in the spec if it has yet to be sent, and otherwise empty. */
  readonly unsent: string;
}

type RequestContext = Pick<Context<unknown, unknown, unknown, unknown>, 'spec' | 'held' | 'object'>;

/** The part with its requests. One is sent once each time that it is turned on, after the part's own changes. */
export function withOneOffRequests<Ctx extends RequestContext, Inner>(
  part: Part<Ctx, Inner>,
  requests: OneOffRequests<Ctx>,
): Part<Ctx> {
  const { note, send } = requests;
  const requestIn = (block: unknown): string => Object.keys(send).find((name) => valueAt(block, name) === true) ?? '';
  const requestOf = ({ spec }: Ctx): string => requestIn(valueAt(spec, part.field));
  const changesFor = (unsent: string): Change[] =>
    unsent ? [{ field: `${part.field}.${unsent}`, from: false, to: true }] : [];

  const whole: Part<Ctx, State<Inner>> = {
    ...part,
    async observe(context) {
      const found = await part.observe(context);
      const request = requestOf(context);
      const isSent = (context.held?.notes[note] ?? requestIn(requests.inherited?.(context.object))) === request;
      const state = { inner: found.state, unsent: isSent ? '' : request };
      return { ...found, state, notes: { ...found.notes, [note]: isSent ? request : '' } };
    },
    diff: (context, { inner, unsent }) => [...part.diff(context, inner), ...changesFor(unsent)],
    async apply(context, { inner, unsent }) {
      const changes = part.diff(context, inner);
      const receipt = (changes.length > 0 ? await part.apply(context, inner, changes) : undefined) ?? {};
      await send[unsent]?.(context);
      return { ...receipt, notes: { ...receipt.notes, [note]: requestOf(context) } };
    },
    entries: (context, { inner }) => part.entries?.(context, inner) ?? [],
    status: (context, state) => part.status?.(context, state?.inner) ?? {},
  };
  return whole;
}
