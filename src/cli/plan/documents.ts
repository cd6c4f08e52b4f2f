import { type Document, isCollection, LineCounter, parseAllDocuments, visit } from 'yaml';

/** Each round mends one collection in every document. */
const MAX_MENDING_ROUNDS = 20;

/** kubectl reads YAML 1.1, but leaves dates, base-60 numbers and binary as text. */
const asKubectl = {
  version: '1.1',
  merge: true,
  // A pretty error quotes the line, which may hold a credential.
  prettyErrors: false,
  logLevel: 'silent',
  customTags: (tags) =>
    tags.filter((tag) => typeof tag === 'string' || !(tag.format === 'TIME' || /:(timestamp|binary)$/.test(tag.tag))),
} satisfies Parameters<typeof parseAllDocuments>[1];

/** Where the `[...]` or `{...}` starts that the document's first error calls too little indented. */
function shallowCollectionIn(document: Document.Parsed): number | undefined {
  const [error] = document.errors;
  if (!error?.message.includes('sufficiently indented')) return undefined;
  let start: number | undefined;
  visit(document, (_key, node) => {
    if (!isCollection(node) || !node.flow || !node.range) return undefined;
    if (node.range[0] < error.pos[0]) start = node.range[0];
    return visit.SKIP;
  });
  return start;
}

function indentedFrom(text: string, start: number): string {
  const margin = ' '.repeat(start - text.lastIndexOf('\n', start));
  const rest = text.slice(start);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(/"(?:[^"\\]|\\.)*"|(?<=[\s[{,])'[^']*'|\s#.*|^---|[[\]{}]/gm)) {
    if (token === '---') break;
    if (token === '[' || token === '{') depth += 1;
    if ((token === ']' || token === '}') && --depth === 0) {
      return text.slice(0, start) + rest.slice(0, index).replaceAll('\n', `\n${margin}`) + rest.slice(index);
    }
  }
  return text;
}

/** Parses YAML as kubectl does, which unlike the standard lets brackets stand at any indentation. No line is moved. */
export function parseDocuments(source: string): { documents: readonly Document.Parsed[]; lineCounter: LineCounter } {
  for (let [text, round] = [source, 0]; ; round += 1) {
    const lineCounter = new LineCounter();
    const documents = parseAllDocuments(text, { ...asKubectl, lineCounter });
    const mended = documents.flatMap((document) => shallowCollectionIn(document) ?? []).reduceRight(indentedFrom, text);
    if (mended === text || round === MAX_MENDING_ROUNDS) return { documents, lineCounter };
    text = mended;
  }
}
