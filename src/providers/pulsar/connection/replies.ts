import { z } from 'zod';
import { Failure, type HttpReply } from '../../../index.ts';

/** Pulsar's own errors have a `reason`. Those of its servlet container have a `message`. */
const ownError = z.object({ reason: z.string() });
const containerError = z.object({ message: z.string() });

export const isFromPulsar = (reply: HttpReply): boolean => ownError.safeParse(reply.json).success;

/** An ingress that has lost its route also answers 404, and that must not read as "absent". */
export const isNotFound = (reply: HttpReply): boolean => reply.status === 404 && isFromPulsar(reply);

function reasonOf({ json, text }: HttpReply): string {
  const reason = ownError.safeParse(json).data?.reason ?? containerError.safeParse(json).data?.message ?? text;
  // A 500 comes with the whole Java stack.
  const [summary = ''] = reason.split('Stacktrace:');
  const line = summary.replaceAll(/\s+/g, ' ').trim().replace(/\.$/, '');
  // A long one is cut between words: part of an echoed credential would not be recognised, and so not be hidden.
  return line.length > 400 ? `${line.slice(0, line.lastIndexOf(' ', 400) + 1)}[…]` : line || 'none given';
}

/** The request itself is at fault, so sending it again cannot help. Not 422, which a busy topic also causes. */
const NEEDS_AN_EDIT = new Set([400, 405, 406, 415]);

function adviceFor(reply: HttpReply, connection: string): string {
  const check = (what: string): string => ` Check the ${what} of PulsarConnection ${connection}.`;
  if (reply.status === 401 && !isFromPulsar(reply)) return check('credentials');
  if (reply.status === 401 || /unauthorized|super-?user/i.test(reply.text)) return check('role');
  return reply.status === 404 && !isFromPulsar(reply) ? check('URL') : '';
}

/** The failure for a reply that was not expected. `action` completes "Could not …". */
export function failureOf(action: string, reply: HttpReply, connection: string, advice?: string): Failure {
  const cause = `Could not ${action}: code: ${reply.status} reason: ${reasonOf(reply)}.`;
  const message = advice ? `${cause} ${advice}` : cause + adviceFor(reply, connection);
  if (NEEDS_AN_EDIT.has(reply.status)) return Failure.stall(message);
  return isNotFound(reply) ? Failure.wait(message) : Failure.retry(message, { retryAfterMs: reply.retryAfterMs });
}
