import { createHmac } from 'node:crypto';

const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');

/** The HS256 token that a broker with this `tokenSecretKey` accepts as `role`. */
export function signToken(secretKey: string, role: string): string {
  const signed = `${encode({ alg: 'HS256' })}.${encode({ sub: role })}`;
  return `${signed}.${createHmac('sha256', Buffer.from(secretKey, 'base64')).update(signed).digest('base64url')}`;
}
