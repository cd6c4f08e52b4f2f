import { z } from 'zod';
import { Failure, type FailureOptions, type HttpReply } from '../../../api/index.ts';
import { type Credentials, NOT_CONFIGURED } from './credentials.ts';
import { roleFor } from './roles.ts';

/** The API document requires both `error`, which repeats the HTTP status, and `errorCode`. */
const errorBody = z.object({
  error: z.number(),
  errorCode: z.string().regex(/^\w{1,200}$/),
  detail: z.unknown().optional(),
});

const MAX_DETAIL_LENGTH = 1000;

/** Refusals of the request itself. Other refusals, such as of a name that is still taken, can pass by themselves. */
const NEEDS_AN_EDIT =
  /(^|_)INVALID(_|$)|^MISSING_|_REQUIRED$|^CANNOT_CHANGE_|_CANNOT_BE_CHANGED$|_MUST_MATCH$|_INCONSISTENT$|^DUPLICATE_DATABASE_ROLES$|^CANNOT_PAUSE_NVME/;

/** Atlas knows the credentials, and the project is not theirs to see. */
export const OUT_OF_REACH = ['NOT_IN_GROUP', 'USER_CANNOT_ACCESS_GROUP', 'USER_CANNOT_ACCESS_ORG'];

/** Atlas knows the credentials, and they lack the role for this call. */
export const MISSING_ROLE = 'USER_UNAUTHORIZED';

/**
 * The body of an error that is in Atlas's own form. Any other answer may come from a proxy or a gateway. So do
 * redirects, 408 and 499, whatever their body says.
 */
function atlasErrorIn({ status, json }: HttpReply): z.output<typeof errorBody> | undefined {
  if (status < 400 || status === 408 || status === 499) return undefined;
  const body = errorBody.safeParse(json).data;
  return body?.error === status ? body : undefined;
}

export function errorCodeOf(reply: HttpReply): string | undefined {
  return atlasErrorIn(reply)?.errorCode;
}

/** A server error says nothing about the resource, whatever its body claims. */
export function refusalCodeOf(reply: HttpReply): string | undefined {
  return reply.status < 500 ? errorCodeOf(reply) : undefined;
}

function adviceOn(call: string, reply: HttpReply, source: string): string {
  if (errorCodeOf(reply) === MISSING_ROLE) return ` Give the credentials in ${source} the role ${roleFor(call)}.`;
  const isDenied = reply.status === 401 || reply.status === 403;
  return isDenied ? ` Check the credentials in ${source}, their roles and their API access list.` : '';
}

/** Cuts between words, because the runtime hides a credential that Atlas quotes back, but not a part of one. */
function shortened(detail: string): string {
  if (detail.length <= MAX_DETAIL_LENGTH) return detail;
  return `${detail.slice(0, detail.lastIndexOf(' ', MAX_DETAIL_LENGTH) + 1)}[...]`;
}

function describe(call: string, reply: HttpReply): string {
  const body = atlasErrorIn(reply);
  if (body === undefined) {
    return `The answer to ${call} was HTTP ${reply.status} and not in Atlas's form, so it may come from a proxy or a gateway.`;
  }
  const detail = typeof body.detail === 'string' ? shortened(body.detail) : '';
  return `Atlas answered ${reply.status} ${body.errorCode} to ${call}${detail ? `: ${detail.replace(/\.?$/, '.')}` : '.'}`;
}

/**
 * A reply that is not Atlas's own success. Branch on `code`, which only Atlas's own refusals have: a 404 can come from
 * a proxy, or mean that the whole project is gone.
 */
export class AtlasError extends Failure {
  readonly code: string | undefined;

  constructor(call: string, reply: HttpReply, { source }: Credentials) {
    const code = refusalCodeOf(reply);
    const needsAnEdit =
      code !== undefined && (reply.status === 410 || ([400, 409].includes(reply.status) && NEEDS_AN_EDIT.test(code)));
    super(needsAnEdit ? 'stall' : 'retry', describe(call, reply) + adviceOn(call, reply, source), {
      reason: reply.status === 401 ? NOT_CONFIGURED : undefined,
      retryAfterMs: reply.retryAfterMs,
    });
    this.code = code;
  }
}

export function hasCode(error: unknown, ...codes: readonly string[]): boolean {
  return error instanceof AtlasError && error.code !== undefined && codes.includes(error.code);
}

/** `undefined` when Atlas answers with one of these codes. */
export async function unless<Result>(codes: readonly string[], call: Promise<Result>): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** Gives a failure of `work` the reason and condition that users of the Atlas operator look for. */
export async function reportedAs<Result>(
  label: Pick<FailureOptions, 'reason' | 'condition'>,
  work: Promise<Result>,
): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof Failure) || hasCode(error, 'GROUP_NOT_FOUND')) throw error;
    // The Atlas operator has no word for a refusal in isolation mode, and the runtime acts on this one.
    if (error.options.reason === 'NotGranted') throw error;
    throw new Failure(error.remedy, error.message, {
      ...error.options,
      reason: error.options.reason === NOT_CONFIGURED ? NOT_CONFIGURED : (label.reason ?? error.options.reason),
      condition: error.options.condition ?? label.condition,
    });
  }
}
