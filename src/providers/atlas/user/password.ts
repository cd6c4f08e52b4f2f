/**
 * Decides whether Atlas has a user's password. Atlas never returns one, so the record keeps two notes on the one that
 * was last sent: the resourceVersion of its Secret, and an HMAC of it. The HMAC's key is the Atlas private key or
 * client secret, so someone who can read only the record cannot test guesses against it.
 *
 * The resourceVersion alone decides when the HMAC cannot: in a record that has none, after the Atlas credentials were
 * replaced, and after a write of unknown outcome. At worst, an unchanged password is then sent once more.
 */
import { createHmac } from 'node:crypto';

export interface Password {
  /** The resourceVersion of its Secret. */
  readonly version: string;
  /** A function, so that printing the state cannot show it. */
  readonly reveal: () => string;
}

/** What the record says about the password that Atlas has. A part that is not known is empty. */
export interface SentPassword {
  readonly version: string;
  /** `KEY-ID.HMAC`. */
  readonly hmac: string;
}

export const NOT_SENT: SentPassword = { version: '', hmac: '' };

export interface Signer {
  /** The Atlas private key or client secret. */
  readonly key: string;
  /** The object's uid, so that two records never show that their users have the same password. */
  readonly uid: string;
}

function hmacOf(key: string, ...parts: string[]): string {
  return createHmac('sha256', key).update(JSON.stringify(parts)).digest('hex');
}

/** Tells an HMAC of another password from an HMAC that was made with another key. */
const keyIdOf = ({ key, uid }: Signer): string => hmacOf(key, 'key id', uid).slice(0, 8);

/** The HMAC covers the version, so it stops matching when a release that knows only the version updates that. */
function sign(signer: Signer, version: string, password: Password): string {
  return `${keyIdOf(signer)}.${hmacOf(signer.key, 'password', signer.uid, version, password.reveal()).slice(0, 32)}`;
}

/** What to record once Atlas has this password. */
export function asSent(signer: Signer, password: Password | undefined): SentPassword {
  return password ? { version: password.version, hmac: sign(signer, password.version, password) } : NOT_SENT;
}

/**
 * The entry that is recorded ahead of a write that replaces `sent`. If the notes still say `sent` beside it, the
 * outcome of that write is unknown. Without it, a Secret that is then set back would pass for what Atlas has.
 */
export function replacementEntry(sent: SentPassword): string {
  return `replacing-password:${sent.hmac}`;
}

/** Whether Atlas is known to have this password. `applied` is the record's list of entries. */
export function wasSent(signer: Signer, password: Password, sent: SentPassword, applied: readonly string[]): boolean {
  const isSameVersion = password.version === sent.version;
  if (!sent.hmac.startsWith(`${keyIdOf(signer)}.`)) return isSameVersion;
  const isSamePassword = sent.hmac === sign(signer, sent.version, password);
  return isSamePassword && (isSameVersion || !applied.includes(replacementEntry(sent)));
}

export function toNotes({ version, hmac }: SentPassword): Record<string, string> {
  return { password: version, passwordHmac: hmac };
}

export function fromNotes(notes: Readonly<Record<string, string>>): SentPassword {
  return { version: notes['password'] ?? '', hmac: notes['passwordHmac'] ?? '' };
}
