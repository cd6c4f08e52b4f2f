export const HIDDEN = '[hidden]';

/** A shorter credential is hidden only where it stands alone, or it would shred every message. */
const SHORTEST_HIDDEN_ANYWHERE = 8;

/** The forms in which a provider or a library may echo a credential back. */
function spellingsOf(credential: string): string[] {
  const plain = credential.trim();
  return [
    plain,
    JSON.stringify(plain).slice(1, -1),
    new URLSearchParams({ '': plain }).toString().slice(1),
    /\p{Surrogate}/u.test(plain) ? '' : encodeURIComponent(plain),
    Buffer.from(plain).toString('base64'),
  ].filter((spelling) => spelling !== '');
}

/** Replaces each credential in a text. */
export function redact(text: string, credentials: Iterable<string>): string {
  // No spelling is shorter than the credential, and most tokens are longer than most messages.
  const fitting = [...credentials].filter((credential) => credential.trim().length <= text.length);
  if (fitting.length === 0) return text;
  const spellings = [...new Set(fitting.flatMap(spellingsOf))].toSorted((a, b) => b.length - a.length);
  return spellings.reduce((result, spelling) => {
    if (!result.includes(spelling)) return result;
    if (spelling.length >= SHORTEST_HIDDEN_ANYWHERE) return result.replaceAll(spelling, HIDDEN);
    const literal = spelling.replaceAll(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`);
    return result.replaceAll(new RegExp(`(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])`, 'g'), HIDDEN);
  }, text);
}
