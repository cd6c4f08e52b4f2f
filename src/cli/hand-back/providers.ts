import type { Logger } from 'pino';
import type { OwnershipMark } from '../../api/hand-back.ts';
import type { Http } from '../../api/http.ts';
import type { Kind } from '../../api/kind.ts';
import type { Provider } from '../../api/provider.ts';
import { messageOf } from '../../kubernetes/errors.ts';
import type { KubeObject } from '../../kubernetes/types.ts';
import { ProviderSession } from '../../runtime/http/session.ts';
import { HttpTransport } from '../../runtime/http/transport.ts';
import { redact } from '../../runtime/redact.ts';
import type { ConnectionOptions } from '../connection.ts';

/** The providers' settings, and the marks at the providers. No error that it throws holds a credential. */
export interface Providers {
  readonly settingsOf: (kind: Kind) => unknown;
  readonly findMark: (kind: Kind, object: KubeObject) => Promise<OwnershipMark | undefined>;
  readonly close: () => void;
}

export function openProviders({ settings, installation = '' }: ConnectionOptions, log: Logger): Providers {
  const life = new AbortController();
  const { signal } = life;
  const transport = new HttpTransport(undefined);
  const dependencies = { transport, log, signal, onActivity: () => {}, installation: () => installation };
  const sessions = new Map<Provider, ProviderSession>();

  function sessionOf({ provider }: Kind): ProviderSession {
    const session = sessions.get(provider) ?? new ProviderSession(provider, settings?.[provider.name], dependencies);
    sessions.set(provider, session);
    return session;
  }

  return {
    settingsOf: (kind) => sessionOf(kind).settings,
    async findMark(kind, object) {
      const session = sessionOf(kind);
      const http: Http = (request) => session.client.call({ signal, urgent: true, permit: () => {} }, request);
      const rethrow = (error: unknown): never => {
        throw new Error(redact(messageOf(error), session.credentials));
      };
      const metadata = { ...object.metadata, namespace: object.metadata.namespace ?? '' };
      const mark = await kind.findMark?.({ metadata, session: session.shared, http }).catch(rethrow);
      return mark && { place: mark.place, remove: () => mark.remove().catch(rethrow) };
    },
    close() {
      life.abort();
      transport.close();
    },
  };
}
