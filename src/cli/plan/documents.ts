/**
 * Parses a file into YAML documents as kubectl does. It drives the stages of the `yaml` package itself, so that a
 * document can be refused before it is built, and so that the syntax trees of earlier documents can be freed.
 */
import { Composer, CST, type ParsedNode, Parser } from 'yaml';
import { InvalidYaml } from './invalid-yaml.ts';
import { MAX_DEPTH } from './limits.ts';
import { checkSizes, tokensOf } from './tokens.ts';

/** kubectl reads YAML 1.1, but has no types for dates, base-60 numbers, binary, sets and ordered maps. */
const asKubectl = {
  version: '1.1',
  merge: true,
  // The package compares each key with every other. `values.ts` finds repeated keys instead.
  uniqueKeys: false,
  customTags: (tags) =>
    tags.filter(
      (tag) =>
        typeof tag === 'string' || !(tag.format === 'TIME' || /:(timestamp|binary|set|omap|pairs)$/.test(tag.tag)),
    ),
} satisfies ConstructorParameters<typeof Composer>[0];

/** The package makes an `Error` for every mistake, which can take gigabytes. This wraps its private handler. */
function composerThatKeepsOneError(): Composer {
  const composer = new Composer(asKubectl);
  const report: (...details: unknown[]) => void = Reflect.get(composer, 'onError');
  let hasFailed = false;
  Reflect.set(composer, 'onError', (source: unknown, code: string, message: string, isWarning?: boolean) => {
    if (isWarning || hasFailed) return;
    hasFailed = true;
    report(source, code, message);
  });
  return composer;
}

function* syntaxTrees(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const token of tokensOf(text)) {
    if (token === CST.DOCUMENT) yield* parser.end();
    for (const tree of parser.next(token)) {
      // No directive changes how kubectl reads a manifest, and the package copies them all for each document.
      if (tree.type !== 'directive') yield tree;
      if (tree.type === 'error') return;
    }
    // The stack holds the document, the open collections and the current scalar.
    if (parser.stack.length > MAX_DEPTH + 2) throw InvalidYaml.tooDeep(parser.offset);
  }
  yield* parser.end();
}

/** Returns a hint if the text has a Markdown fence or no-break spaces, as text pasted from a web page may. */
function pastingHint(text: string): string {
  if (/^```/m.test(text)) return ' Remove the Markdown fence (```).';
  return /^[ -]*(\w[\w./-]*:)?\u00a0/m.test(text) ? ' Replace the no-break spaces (U+00A0) with plain ones.' : '';
}

/** Yields the root node of each document. Throws `InvalidYaml`. */
export function* parseDocuments(text: string): Generator<ParsedNode> {
  checkSizes(text);
  for (const { errors, range, contents } of composerThatKeepsOneError().compose(syntaxTrees(text), true)) {
    const [error] = errors;
    if (error) {
      // Some of the parser's messages end with a quotation from the file.
      const message = error.message.slice(0, 200).replace(/(: | in ).*["'].*/s, '');
      const lineEnd = `${text}\n`.indexOf('\n', error.pos[1]);
      throw new InvalidYaml(error.pos[0], `${message}.${pastingHint(text.slice(range[0], lineEnd))}`);
    }
    if (contents) yield contents;
  }
}
