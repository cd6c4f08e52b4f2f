import type { SimulatorReply } from '../server.ts';
import type { Behaviour } from './behaviour.ts';

export const dashboardPage: SimulatorReply = {
  status: 200,
  headers: { 'content-type': 'text/html; charset=utf-8' },
  text: '<!doctype html><html><head><title>Netris</title></head><body><div id="root"></div></body></html>',
};

export function success({ numbersAsText }: Behaviour, data: unknown): SimulatorReply {
  const body = { data, isSuccess: true, message: '', errors: null, meta: { apiVersion: 'v2', statusCode: 200 } };
  const quoteNumbers = (_key: string, value: unknown): unknown => (typeof value === 'number' ? String(value) : value);
  return {
    status: 200,
    headers: { 'content-type': 'application/json' },
    text: JSON.stringify(body, numbersAsText ? quoteNumbers : undefined),
  };
}

export function failure({ refusalsIn }: Pick<Behaviour, 'refusalsIn'>, code: number, message: string): SimulatorReply {
  return {
    status: refusalsIn === 'status' ? code : 200,
    body: {
      data: null,
      isSuccess: false,
      message,
      errors: { name: 'Error', error: message },
      meta: { apiVersion: 'v2', statusCode: code },
    },
  };
}

export function notLoggedIn(behaviour: Behaviour): SimulatorReply {
  const style = behaviour.expiredSession;
  if (style === 'page') return dashboardPage;
  if (style === 'redirect') return { status: 302, headers: { location: '/login' } };
  return failure(behaviour, style, 'Not authorized');
}
