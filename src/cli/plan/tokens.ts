/** Splits YAML or JSON into tokens as kubectl does. This stage keeps nothing in memory, so sizes are checked here. */
import { CST, Lexer } from 'yaml';
import { InvalidYaml } from './invalid-yaml.ts';
import { MAX_DOCUMENT_TOKENS, MAX_DOCUMENT_VALUES, MAX_VALUE_LENGTH } from './limits.ts';

/** Tokens that the lexer adds for the parser. They are not in the text. */
const MARKERS = new Set<string>([CST.DOCUMENT, CST.FLOW_END, CST.SCALAR]);
/** The first characters of the tokens that start a key or a value. */
const VALUE_STARTS = new Set([CST.SCALAR, '"', "'", '*', '[', '{']);

/**
 * Unlike the standard, kubectl allows any indentation between brackets. The package has no option for that, so this
 * overrides the private field that holds the least indentation of the next line.
 */
function createLexer(): Lexer {
  const lexer = new Lexer();
  let indentNext = 0;
  return Object.defineProperty(lexer, 'indentNext', {
    get: () => (Reflect.get(lexer, 'flowLevel') > 0 ? 0 : indentNext),
    set(value: number) {
      indentNext = value;
    },
  });
}

/** Starts a new document between JSON objects that follow each other without `---`, as jq prints them. */
function* withJsonDocuments(tokens: Iterable<string>): Generator<string> {
  let openBraces = 0;
  let hasObject = false;
  for (const token of tokens) {
    if (token === '---' || token === CST.DOCUMENT) hasObject = false;
    if (token === '}') openBraces -= 1;
    if (token === '{' && openBraces++ === 0) {
      if (hasObject) yield CST.DOCUMENT;
      hasObject = true;
    }
    yield token;
  }
}

export function tokensOf(text: string): Iterable<string> {
  const tokens = createLexer().lex(text);
  return /^\s*\{\s*"/.test(text) ? withJsonDocuments(tokens) : tokens;
}

function tooLarge(offset: number, limit: number, what: string): InvalidYaml {
  const count = limit.toLocaleString('en');
  return new InvalidYaml(offset, `this document has more than ${count} ${what}. Split it into several.`);
}

/** Throws `InvalidYaml` for a value or a document that is too large to parse. */
export function checkSizes(text: string): void {
  let [offset, documentStart, tokens, values] = [0, 0, 0, 0];
  for (const token of tokensOf(text)) {
    if (token === '---' || token === CST.DOCUMENT) [documentStart, tokens, values] = [offset, 0, 0];
    if (token.length > MAX_VALUE_LENGTH) {
      const limit = `${MAX_VALUE_LENGTH / 2 ** 20} MiB`;
      throw new InvalidYaml(offset, `a value is longer than ${limit}, which no API server accepts.`);
    }
    if (VALUE_STARTS.has(token.charAt(0)) && ++values > MAX_DOCUMENT_VALUES) {
      throw tooLarge(documentStart, MAX_DOCUMENT_VALUES, 'keys and values');
    }
    if (MARKERS.has(token)) continue;
    offset += token.length;
    if (++tokens > MAX_DOCUMENT_TOKENS) throw tooLarge(documentStart, MAX_DOCUMENT_TOKENS, 'tokens');
  }
}
