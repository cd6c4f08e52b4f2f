import { z } from 'zod';
import { Failure, type FailureOptions, type HttpReply } from '../../../index.ts';
import { type Credentials, NOT_CONFIGURED } from './credentials.ts';

const errorBody = z.object({ errorCode: z.string(), detail: z.string().nullish() });

/** Refusals of the request itself. Other refusals, such as of a name that is still taken, can pass by themselves. */
const NEEDS_AN_EDIT =
  /(^|_)INVALID(_|$)|^MISSING_|_REQUIRED$|^CANNOT_CHANGE_|_CANNOT_BE_CHANGED$|_MUST_MATCH$|_INCONSISTENT$|^DUPLICATE_DATABASE_ROLES$|^CANNOT_PAUSE_NVME/;

/** Atlas knows the credentials, and the project is not theirs to see. */
export const OUT_OF_REACH = ['NOT_IN_GROUP', 'USER_CANNOT_ACCESS_GROUP', 'USER_CANNOT_ACCESS_ORG'];

export function errorCodeOf(reply: HttpReply): string | undefined {
  return errorBody.safeParse(reply.json).data?.errorCode;
}

/** An error reply. Branch on `code`: a 404 can come from a proxy, or mean that the whole project is gone. */
export class AtlasError extends Failure {
  readonly code: string | undefined;

  constructor(call: string, reply: HttpReply, { source }: Credentials) {
    const body = errorBody.safeParse(reply.json).data;
    const answer = [reply.status, body?.errorCode].filter(Boolean).join(' ');
    const detail = body?.detail ? `: ${body.detail.replace(/\.?$/, '.')}` : '.';
    const denied = reply.status === 401 || reply.status === 403;
    const advice = denied ? ` Check the credentials in ${source}, their roles and their API access list.` : '';
    const needsAnEdit =
      reply.status === 410 || ([400, 409].includes(reply.status) && NEEDS_AN_EDIT.test(body?.errorCode ?? ''));
    super(needsAnEdit ? 'stall' : 'retry', `Atlas answered ${answer} to ${call}${detail}${advice}`, {
      reason: reply.status === 401 ? NOT_CONFIGURED : undefined,
      retryAfterMs: reply.retryAfterMs,
    });
    // A server error says nothing about the resource, whatever its body claims.
    this.code = reply.status < 500 ? body?.errorCode : undefined;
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
    throw new Failure(error.remedy, error.message, {
      ...error.options,
      reason: error.options.reason === NOT_CONFIGURED ? NOT_CONFIGURED : (label.reason ?? error.options.reason),
      condition: error.options.condition ?? label.condition,
    });
  }
}
