export const HIDDEN = '[hidden]';

/** A shorter credential is hidden only as a whole word. Otherwise it would match inside the words of every message. */
const SHORTEST_HIDDEN_ANYWHERE = 8;
/** Only this much of a text is kept, so that the cost for each credential does not grow with the text. */
const MAX_KEPT_LENGTH = 8192;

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

const isAlphanumeric = (character = ''): boolean => /[A-Za-z0-9]/.test(character);

/** Where `spelling` starts in the part of the text that is kept. It may end beyond that part. */
function* occurrences(text: string, spelling: string): Generator<number> {
  const searched = text.slice(0, MAX_KEPT_LENGTH - 1 + spelling.length);
  for (let start = searched.indexOf(spelling); start >= 0;) {
    const end = start + spelling.length;
    const isInsideWord = isAlphanumeric(text[start - 1]) || isAlphanumeric(text[end]);
    const counts = spelling.length >= SHORTEST_HIDDEN_ANYWHERE || !isInsideWord;
    if (counts) yield start;
    start = searched.indexOf(spelling, counts ? end : start + 1);
  }
}

/** Replaces each credential in a text. A very long text is cut, and no part of a credential is left at the cut. */
export function redact(text: string, credentials: Iterable<string>): string {
  // No spelling is shorter than the credential, and most tokens are longer than most messages.
  const fitting = [...credentials].filter((credential) => credential.trim().length <= text.length);
  const spans = [...new Set(fitting.flatMap(spellingsOf))].flatMap((spelling) =>
    Array.from(occurrences(text, spelling), (start) => ({ start, end: start + spelling.length })),
  );
  let result = '';
  let position = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start >= position) result += text.slice(position, start) + HIDDEN;
    position = Math.max(position, end);
  }
  const isCut = text.length > Math.max(position, MAX_KEPT_LENGTH);
  return result + text.slice(position, MAX_KEPT_LENGTH) + (isCut ? '...' : '');
}
