import { netrisProvider } from '../../../src/providers/netris/provider.ts';

/** As much of the runtime's `Http` as the client uses. */
export async function http({ method, url, headers, json }) {
  const options = { method, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(json) };
  const reply = await fetch(url, { ...options, redirect: 'manual' });
  const text = await reply.text();
  const parsed = text.startsWith('{') ? JSON.parse(text) : undefined;
  return { status: reply.status, ok: reply.ok, headers: reply.headers, text, json: parsed };
}

export const open = (settings, host = {}) =>
  netrisProvider.open({
    settings: netrisProvider.settings.parse(settings),
    http,
    conceal: () => {},
    signal: new AbortController().signal,
    ...host,
  })();
