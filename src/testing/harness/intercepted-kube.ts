import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { isKubeError, KubeError } from '../../kubernetes/errors.ts';
import type { KubeClient, KubeObject, ResourceType, WatchEvent } from '../../kubernetes/types.ts';
import type { KubeCall } from './calls.ts';
import { InjectedFailure } from './faults.ts';
import type { Watches } from './watches.ts';
import type { Interceptor } from './interceptor.ts';

type Details = Partial<Pick<KubeCall, 'namespace' | 'name' | 'subresource' | 'body' | 'metadataOnly'>> & {
  readonly signal?: AbortSignal | undefined;
};

const named = z.object({ metadata: z.object({ name: z.string() }) });

function failureOf(label: string, status: number): KubeError {
  const reason = status === 410 ? 'Expired' : (STATUS_CODES[status]?.replaceAll(' ', '') ?? 'Unreachable');
  return new KubeError(status, reason, `Cannot ${label}: the test injected this failure (${reason})`);
}

/** Wraps the client, to log each call and inject faults into it. Closing the wrapper leaves the client open. */
export function interceptKube(kube: KubeClient, interceptor: Interceptor, watches: Watches): KubeClient {
  async function intercept<Result>(
    verb: KubeCall['verb'],
    type: ResourceType,
    { namespace, name, subresource, body, metadataOnly, signal }: Details,
    send: (signal: AbortSignal, call: KubeCall) => Promise<Result>,
  ): Promise<Result> {
    const label = `${verb} ${type.kind}${subresource ? `/${subresource}` : ''} ${name ?? ''}`.trim();
    const write = verb === 'create' || verb === 'patch' || verb === 'delete';
    const sent = { index: interceptor.calls.length, write, label, outcome: 'sent' } as const;
    const call: KubeCall = {
      ...sent,
      to: 'kubernetes',
      verb,
      kind: type.kind,
      namespace,
      name,
      subresource,
      body,
      metadataOnly,
    };
    try {
      return await interceptor.intercept(call, signal, (sending) => send(sending, call));
    } catch (error) {
      if (error instanceof InjectedFailure) throw failureOf(label, error.reply.status ?? 0);
      if (!isKubeError(error)) throw signal?.aborted ? new KubeError(0, 'Aborted', `Cannot ${label}: aborted`) : error;
      call.status = error.status;
      throw error;
    }
  }

  const keep = (call: KubeCall) => (result: KubeObject) => (call.result = result);

  return {
    get: (type, key, options) =>
      intercept('get', type, { ...options, namespace: key.namespace, name: key.name }, (signal) =>
        kube.get(type, key, { ...options, signal }),
      ),
    async list(type, options) {
      const page = await intercept('list', type, { ...options }, (signal) => kube.list(type, { ...options, signal }));
      watches.noteVersion(type.kind, options?.namespace, page.resourceVersion);
      return page;
    },
    create: (type, namespace, body, options) =>
      intercept(
        'create',
        type,
        { ...options, body, namespace, name: named.safeParse(body).data?.metadata.name },
        (signal, call) => kube.create(type, namespace, body, { ...options, signal }).then(keep(call)),
      ),
    patch: (type, key, body, options) =>
      intercept('patch', type, { ...options, body, namespace: key.namespace, name: key.name }, (signal, call) =>
        kube.patch(type, key, body, { ...options, signal }).then(keep(call)),
      ),
    delete: (type, key, options) =>
      intercept('delete', type, { ...options, namespace: key.namespace, name: key.name }, (signal) =>
        kube.delete(type, key, { ...options, signal }),
      ),
    watch: (type, options, onEvent) =>
      intercept('watch', type, options, async (signal) => {
        let isOver = false;
        const ended = new AbortController();
        const deliver = (event: WatchEvent): void => {
          if (!interceptor.isCut && !ended.signal.aborted) onEvent(event);
        };
        const forget = watches.add({
          kind: type.kind,
          end: (status) => ended.abort(new InjectedFailure({ status })),
        });
        try {
          const watching = { ...options, signal: AbortSignal.any([signal, ended.signal]) };
          await interceptor.jitter.stream<WatchEvent>(
            (listener) => kube.watch(type, watching, listener),
            (event) =>
              watches.unlessSilent(type.kind, () => {
                if (isOver) return;
                for (const each of event.type === 'BOOKMARK' ? [event] : watches.apply(event)) deliver(each);
                watches.noteVersion(type.kind, options.namespace, event.object.metadata.resourceVersion);
              }),
          );
        } catch (error) {
          throw ended.signal.aborted ? ended.signal.reason : error;
        } finally {
          isOver = true;
          forget();
        }
      }),
    close: () => Promise.resolve(),
  };
}
