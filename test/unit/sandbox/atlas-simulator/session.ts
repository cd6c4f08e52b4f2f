import { onTestFinished } from 'vitest';
import { type AtlasSimulatorOptions, startAtlasSimulator } from '../../../../src/sandbox/simulators/atlas/index.ts';

export const LATEST = 'application/vnd.atlas.2025-03-12+json';

export async function exchangeToken(url: string, { clientId, clientSecret }, form = 'grant_type=client_credentials') {
  const response = await fetch(`${url}/api/oauth/token`, {
    method: 'POST',
    headers: {
      authorization: `Basic ${btoa(`${clientId}:${clientSecret}`)}`,
      'content-type': 'application/x-www-form-urlencoded',
    },
    body: form,
  });
  return { status: response.status, body: await response.json() };
}

/** A simulator with one project, for this test alone. Its transitions wait for `finishTransitions` or `skipTime`. */
export async function openSession(options: AtlasSimulatorOptions = {}) {
  const sim = await startAtlasSimulator({ provisioningMs: 600_000, tokenLifetimeSeconds: 30 * 86_400, ...options });
  onTestFinished(() => sim.stop());
  const project = sim.addProject('shop');
  const token = (await exchangeToken(sim.url, sim.serviceAccount)).body.access_token;

  /** A path that does not start with a slash is below the project. */
  async function send(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const below = path.startsWith('/') ? path : `/groups/${project.id}${path && '/'}${path}`;
    const response = await fetch(`${sim.url}/api/atlas/v2${below}`, {
      method,
      headers: { accept: LATEST, 'content-type': LATEST, authorization: `Bearer ${token}`, ...headers },
      ...(body !== undefined && { body: typeof body === 'string' ? body : JSON.stringify(body) }),
    });
    const text = await response.text();
    const reply = text === '' ? undefined : JSON.parse(text);
    const outcome = [response.status, reply?.errorCode].filter(Boolean).join(' ');
    return { status: response.status, headers: response.headers, body: reply, outcome };
  }

  const get = async (path: string) => (await send('GET', path)).body;
  const outcome = async (...request: Parameters<typeof send>) => (await send(...request)).outcome;
  const seed = (path: string, body: unknown) => sim.admin('POST', `/groups/${project.id}/${path}`, body);
  return { sim, project, send, get, outcome, seed };
}
