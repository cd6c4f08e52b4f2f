import { STATUS_CODES } from 'node:http';
import type { z } from 'zod';
import { Refusal, type SimulatorReply } from '../server.ts';

export function errorReply(status: number, errorCode: string, detail: string, parameters?: string[]): SimulatorReply {
  return { status, body: { detail, error: status, errorCode, parameters, reason: STATUS_CODES[status] } };
}

/**
 * Ends the request with an error in the Admin API's form. Codes come from recorded traffic or MongoDB's published list
 * where those have one. The rest, such as the refusals around upgrades, are stand-ins that no client should branch on.
 */
export function refuse(status: number, errorCode: string, detail: string, parameters: string[] = []): never {
  throw new Refusal(errorReply(status, errorCode, detail, parameters));
}

export function refuseAttribute(attribute: string, why: string): never {
  refuse(400, 'INVALID_ATTRIBUTE', `Invalid attribute ${attribute} specified: ${why}.`, [attribute]);
}

export function refuseMissing(attribute: string): never {
  refuse(400, 'MISSING_ATTRIBUTE', `The required attribute ${attribute} was not specified.`, [attribute]);
}

/** Parses a request body, refusing it by the name of its first bad attribute. */
export function parseBody<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (!issue) throw result.error;
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]] : issue.path;
  const attribute = path.join('.') || 'body';
  return issue.input === undefined ? refuseMissing(attribute) : refuseAttribute(attribute, issue.message);
}
