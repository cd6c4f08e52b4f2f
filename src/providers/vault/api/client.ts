import { type Connection, Failure, type Host, type Http } from '../../../api/index.ts';
import type { Settings } from '../settings.ts';
import { loginOf } from './login.ts';
import { type Answer, type Call, says } from './reply.ts';
import { serverAt } from './server.ts';
import { keepTokens } from './tokens.ts';

export interface Vault extends Connection {
  /** Every status is an answer. */
  readonly send: (method: Call['method'], path: string, json?: unknown) => Promise<Answer>;
}

/** What the Vault kinds share. */
export interface Session extends Pick<Host<Settings>, 'settings' | 'installation'> {
  /** Vault, through an object's gate or else the operator's. It stalls while a setting is missing. */
  readonly connect: (http?: Http) => Vault;
}

function notConfigured(remedy: string): Session['connect'] {
  return () => {
    throw Failure.stall(`Vault is not configured: start the operator with ${remedy}.`, { reason: 'NotConfigured' });
  };
}

function connector(host: Host<Settings>): Session['connect'] {
  const { settings } = host;
  if (settings.address === undefined) return notConfigured('VAULT_ADDR or --vault-address');
  const server = serverAt(settings.address, settings);
  const login = loginOf(server, host);
  if (login === undefined)
    return notConfigured('VAULT_TOKEN, --vault-token-file or, for Kubernetes auth, --vault-role');
  const tokens = keepTokens(login, host.conceal);

  return (http = host.http) => ({
    endpoint: server.endpoint,
    scope: server.namespace,
    async send(method, path, json) {
      const call = { method, path, json };
      const token = await tokens.current();
      const answer = await server.send(http, call, { token });
      if (answer.status !== 403) return answer;
      const next = await tokens.afterRefusal(token, { invalid: says(answer, 403, /invalid token/) });
      return next === token ? answer : server.send(http, call, { token: next });
    },
  });
}

export function openSession(host: Host<Settings>): Session {
  return { settings: host.settings, installation: host.installation, connect: connector(host) };
}
