import type { z } from 'zod';
import { Failure, type BaseContext, type HttpReply, type HttpRequest, parseBounded } from '../../../index.ts';
import type { Session } from '../provider.ts';
import { bearerOf, type Sources, tlsOf } from './credentials.ts';
import { failureOf, isFromPulsar, isNotFound } from './replies.ts';
import { serverIdOf } from './server-id.ts';
import { connections, endpointOf, type NamedConnection } from './spec.ts';

/** A topic is one hop away, or two while it moves between brokers. */
const MAX_REDIRECTS = 8;

export interface AdminCall extends Pick<HttpRequest, 'method' | 'json' | 'body'> {
  /** Below `/admin/v2`. */
  readonly path: string;
  /** A redirect is handed back, not followed. */
  readonly direct?: boolean;
}

export interface AdminWrite extends AdminCall {
  /** What to add to the failure for these statuses. */
  readonly advice?: Readonly<Record<number, string>>;
}

/** The admin REST API of one cluster. Each `action` completes "Could not …". */
export interface Admin {
  readonly endpoint: string;
  readonly serverId?: string | undefined;
  readonly connection: NamedConnection;
  readonly send: (call: AdminCall) => Promise<HttpReply>;
  /** Undefined only for the broker's own "not found". */
  readonly read: <Value>(action: string, path: string, shape: z.ZodType<Value>) => Promise<Value | undefined>;
  /** To a DELETE, the broker's own "not found" is a success. */
  readonly write: (action: string, call: AdminWrite) => Promise<HttpReply>;
  readonly failure: (action: string, reply: HttpReply, advice?: string) => Failure;
}

type Surroundings = Sources & Pick<BaseContext<unknown, Session>, 'http'>;

function nextHop(from: URL, reply: HttpReply): URL {
  const location = reply.headers.get('location') ?? '';
  const to = location !== '' && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (!to || !/^https?:$/.test(to.protocol) || to.username || to.password) {
    throw Failure.retry(`The broker at ${from.origin} sent a redirect without a usable location.`);
  }
  if (from.protocol === 'https:' && to.protocol !== 'https:') {
    throw Failure.retry(
      `The broker at ${from.origin} redirects to ${to.origin}, which would expose the credential. Enable TLS on every broker.`,
    );
  }
  return to;
}

export async function openAdmin(context: Surroundings, connection: NamedConnection): Promise<Admin> {
  const { name, namespace } = connection.metadata;
  const endpoint = endpointOf(connection.spec);
  if (endpoint === undefined) {
    throw Failure.stall(`PulsarConnection ${name} needs spec.adminServiceURL or spec.adminServiceSecureURL.`);
  }
  const { http, session } = context;
  const bearer = await bearerOf(context, connection);
  const tls = await tlsOf(context, connection, endpoint);

  async function follow({ path, direct, ...request }: AdminCall, token: string | undefined): Promise<HttpReply> {
    const headers = {
      accept: 'application/json',
      ...(request.method !== 'GET' && { 'content-type': 'application/json' }),
      ...(token !== undefined && { authorization: `Bearer ${token}` }),
    };
    let url = new URL(`${endpoint}/admin/v2${path}`);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const reply = await http({ ...request, url, headers, tls, account: `${namespace}/${name}` });
      if (direct || (reply.status !== 307 && reply.status !== 308)) return reply;
      url = nextHop(url, reply);
    }
    throw Failure.retry(`The brokers of ${endpoint} redirected one call more than ${MAX_REDIRECTS} times.`);
  }

  async function send(call: AdminCall): Promise<HttpReply> {
    if (bearer === undefined || 'token' in bearer) return follow(call, bearer?.token);
    const token = await session.tokens(bearer.grant);
    const reply = await follow(call, token);
    // Pulsar's own 401 is about the role's rights, which a new token would not change.
    if (reply.status !== 401 || isFromPulsar(reply)) return reply;
    return follow(call, await session.tokens(bearer.grant, token));
  }

  const failure: Admin['failure'] = (action, reply, advice) => failureOf(action, reply, name, advice);

  return {
    endpoint,
    connection,
    send,
    failure,
    async read(action, path, shape) {
      const reply = await send({ method: 'GET', path });
      if (isNotFound(reply, path)) return undefined;
      if (!reply.ok) throw failure(action, reply);
      const parsed = parseBounded(shape, reply.json);
      if (parsed.valid) return parsed.value;
      const problem = reply.json === undefined ? 'The reply is not JSON' : parsed.problem;
      throw Failure.retry(
        `Could not ${action}: ${endpoint} did not answer as Pulsar does. Check the URL of PulsarConnection ${name}. (${problem})`,
      );
    },
    async write(action, { advice, ...call }) {
      const reply = await send(call);
      if (reply.ok || (call.method === 'DELETE' && isNotFound(reply, call.path))) return reply;
      throw failure(action, reply, advice?.[reply.status]);
    },
  };
}

/** The client for an object's `connectionRef`. */
export async function connect(context: BaseContext<{ connectionRef: { name: string } }, Session>): Promise<Admin> {
  const admin = await openAdmin(context, context.get(connections, context.target.connectionRef));
  return { ...admin, serverId: await serverIdOf(admin, context.session) };
}
