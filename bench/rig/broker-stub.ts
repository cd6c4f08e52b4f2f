// A process that answers Pulsar's tenant calls after a set latency, and notes when each came. Usage: LATENCY_MS
import { createServer, type IncomingMessage } from 'node:http';
import type { Ledger } from './broker.ts';
import { now } from './clock.ts';

const TENANTS = '/admin/v2/tenants/';
const latencyMs = Number(process.argv[2]);
const tenants = new Map<string, string>();
let calls = 0;
let reads: Ledger['reads'] = {};
let updatedAt: Ledger['updatedAt'] = {};

type Reply = readonly [status: number, body?: string];

const refusal = (status: number, reason: string): Reply => [status, JSON.stringify({ reason })];

function tenantCall(method: string | undefined, name: string, body: string): Reply {
  calls += 1;
  const stored = tenants.get(name);
  if (method === 'PUT') {
    if (stored !== undefined) return refusal(409, 'Tenant already exist');
    tenants.set(name, body);
    return [204];
  }
  if (stored === undefined) return refusal(404, 'Tenant does not exist');
  if (method === 'GET') {
    (reads[name] ??= []).push(now());
    return [200, stored];
  }
  if (method === 'DELETE') {
    tenants.delete(name);
    return [204];
  }
  tenants.set(name, body);
  updatedAt[name] = now();
  return [204];
}

function answer({ method, url = '' }: IncomingMessage, body: string): Reply {
  if (url.startsWith(TENANTS)) return tenantCall(method, url.slice(TENANTS.length), body);
  if (url === '/admin/v2/clusters') return [200, '["standalone"]'];
  if (url === '/admin/v2/tenants') return [200, JSON.stringify([...tenants.keys()])];
  if (url === '/calls') return [200, String(calls)];
  if (url !== '/ledger') return refusal(404, `The stub has no ${url}`);
  const ledger: Ledger = { tenants: tenants.size, calls, reads, updatedAt };
  if (method === 'DELETE') [calls, reads, updatedAt] = [0, {}, {}];
  return [200, JSON.stringify(ledger)];
}

const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  let body = '';
  request.setEncoding('utf8').on('data', (chunk: string) => (body += chunk));
  request.on('end', () => {
    const [status, text] = answer(request, body);
    const send = (): void => {
      response.statusCode = status;
      if (text !== undefined) response.setHeader('content-type', 'application/json');
      response.end(text);
    };
    if (latencyMs > 0 && request.url?.startsWith('/admin/')) setTimeout(send, latencyMs);
    else send();
  });
});

server.listen(0, '127.0.0.1', () => {
  const address = server.address();
  if (typeof address === 'object') console.log(`http://127.0.0.1:${address?.port}`);
});
