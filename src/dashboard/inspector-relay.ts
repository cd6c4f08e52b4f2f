import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { createWebSocketInspector } from '@statelyai/inspect';
import type { Logger } from 'pino';
import { WebSocket, WebSocketServer } from 'ws';
import type { InspectionEvent } from 'xstate';
import { isAddressedToLoopback } from './access.ts';
import { listen, type RunningServer } from './listen.ts';

const STATELY = 'https://stately.ai';
const REPLAYED_EVENTS = 500;
const REPLAYED_ACTORS = 100;
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;

/**
 * The page loads nothing from Stately until the button is pressed. Its path is secret, so it is served with a policy
 * that sends no referrer.
 */
const PAGE = `<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Stateward inspector</title><link rel="icon" href="data:,">
<style>html,body,iframe{margin:0;width:100%;height:100%;border:0}main{max-width:36em;padding:2em;font:16px/1.5 system-ui}</style>
<main><h1>Stately Inspector</h1>
<p>This loads ${STATELY}/inspect into this page, and hands it the chosen objects' states, events and status messages.
Those name resources and providers' addresses. They hold no spec and no credential.</p>
<button>Load Stately Inspector</button></main>
<script type="module">
document.querySelector('button').onclick = () => {
  const frame = Object.assign(document.createElement('iframe'), { src: '${STATELY}/inspect', title: 'Stately Inspector' });
  let socket;
  addEventListener('message', ({ origin, data }) => {
    if (origin !== '${STATELY}' || data?.type !== '@statelyai.connected') return;
    socket?.close();
    socket = new WebSocket(location.href.replace('http', 'ws'));
    socket.onmessage = (message) => frame.contentWindow.postMessage(JSON.parse(message.data), '${STATELY}');
  });
  document.body.replaceChildren(frame);
};
</script></html>
`;

export interface Relay extends RunningServer {
  /** The callback to return from `OperatorOptions.inspect`. */
  readonly inspect: (event: InspectionEvent) => void;
}

/**
 * Carries inspection events from this process to a browser. The relay that ships with the inspector listens on every
 * interface and asks nothing. This one listens on loopback, under a path that only the log reveals.
 */
export async function startRelay(port: number, log: Logger): Promise<Relay> {
  const [viewPath, feedPath] = [`/${randomUUID()}`, `/${randomUUID()}`];
  const isAllowed = (request: IncomingMessage, ...paths: string[]): boolean =>
    isAddressedToLoopback(request) && paths.includes(request.url ?? '');
  const server = createServer((request, response) => {
    if (!isAllowed(request, viewPath))
      return void response.writeHead(404).end("Use the address in the operator's log.\n");
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'referrer-policy': 'no-referrer' }).end(PAGE);
  });
  const running = await listen(server, { host: '127.0.0.1', port }, 'the inspector');
  const sockets = new WebSocketServer({
    server,
    verifyClient: ({ req }: { req: IncomingMessage }) => isAllowed(req, viewPath, feedPath),
  });
  const viewers = new Set<WebSocket>();
  const recent: string[] = [];
  /** Older `@xstate.actor` events, which hold the charts' definitions. A viewer that joins late needs them to draw. */
  const actorEvents: string[] = [];

  function relay(message: string): void {
    recent.push(message);
    const dropped = recent.length > REPLAYED_EVENTS ? recent.shift() : undefined;
    if (dropped?.includes('"type":"@xstate.actor"') && dropped.includes(String.raw`\"states\"`))
      actorEvents.push(dropped);
    if (actorEvents.length > REPLAYED_ACTORS) actorEvents.shift();
    for (const viewer of viewers) {
      if (viewer.bufferedAmount > MAX_UNSENT_BYTES) viewer.terminate();
      else viewer.send(message);
    }
  }

  sockets.on('connection', (socket, { url }) => {
    socket.on('error', () => socket.terminate());
    if (url === feedPath) return void socket.on('message', (data: Buffer) => relay(data.toString()));
    for (const message of [...actorEvents, ...recent]) socket.send(message);
    viewers.add(socket.on('close', () => viewers.delete(socket)));
  });
  const feedConnected = once(sockets, 'connection');
  const inspector = createWebSocketInspector({ url: running.url.replace('http', 'ws') + feedPath });
  const [feed] = await feedConnected;
  // The inspector's client reconnects if it is stopped during the handshake. A pong shows that the handshake is over.
  if (feed instanceof WebSocket) {
    feed.ping();
    await once(feed, 'pong');
  }
  log.info({ url: running.url + viewPath }, 'Serving the inspector');
  return {
    url: running.url + viewPath,
    inspect: (event) => inspector.inspect.next?.(event),
    async stop() {
      inspector.stop();
      for (const socket of sockets.clients) socket.terminate();
      await running.stop();
    },
  };
}
