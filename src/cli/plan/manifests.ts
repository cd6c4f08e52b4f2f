import { type Document, isMap, isSeq, type Node } from 'yaml';
import { messageOf } from '../../kubernetes/errors.ts';
import { parse } from '../../runtime/schema.ts';
import { parseDocuments } from './documents.ts';
import { type ManifestObject, parseObject, typed } from './object.ts';

/** Far above what anchors in real manifests come to, and far below an explosion. */
const MAX_ALIAS_COUNT = 10_000;

/** One object from a file. */
export interface Manifest {
  /** `file:line`. */
  readonly source: string;
  readonly object: ManifestObject;
}

export type Wanted = (apiVersion: string, kind: string, source: string) => boolean;

/** JSON values that follow each other, as jq prints them, become YAML documents without moving any line. */
function splitJsonStream(text: string): string[] {
  if (!/^\s*\{\s*"/.test(text)) return [text];
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[{}]/g)) {
    if (token === '{') depth += 1;
    if (token === '}' && --depth === 0) parts.push(text.slice(start, (start = index + 1)));
  }
  return text.slice(start).trim() === '' && parts.every((part) => /^\s*\{/.test(part)) ? parts : [text];
}

/** A null means that the field is not set, as it does to the API server. */
function withoutNulls(_key: unknown, value: unknown): unknown {
  return value === null ? undefined : value;
}

/** What a copy from a web page leaves behind, which the parser's own message does not name. */
function pastingHint(lines: readonly string[]): string {
  if (lines.some((line) => line.startsWith('```'))) return ' Remove the Markdown fence (```).';
  const hasOddSpace = lines.some((line) => /^[ -]*([\w./-]+:)?\u00a0/.test(line));
  return hasOddSpace ? ' Replace the no-break spaces (U+00A0) with plain ones.' : '';
}

/** Reads manifests as kubectl does. Objects that are not `wanted` need only say what they are. */
export function parseManifests(text: string, file: string, wanted: Wanted): Manifest[] {
  const manifests: Manifest[] = [];
  let linesBefore = 0;
  for (const part of splitJsonStream(text.replaceAll(/\r\n?/g, '\n').replaceAll(/^\ufeff/gm, ''))) {
    const { documents, lineCounter } = parseDocuments(part);
    const at = (offset = 0): string => `${file}:${linesBefore + lineCounter.linePos(offset).line}`;
    const collect = (value: unknown, node: Node | null | undefined, fallback: string): void => {
      const source = node?.range ? at(node.range[0]) : fallback;
      const what = parse(typed, value, 'manifest');
      if (!what.valid) throw new Error(`${source}: this is not a Kubernetes object (${what.problem}).`);
      const { apiVersion, kind, items } = what.value;
      if (kind.endsWith('List') && Array.isArray(items)) {
        const nodes = isMap(node) ? node.get('items', true) : undefined;
        items.forEach((item, index) => collect(item, isSeq<Node>(nodes) ? nodes.items[index] : undefined, source));
      } else if (wanted(apiVersion, kind, source)) {
        const object = parseObject(what.value);
        if (!object.valid) throw new Error(`${source}: ${object.problem}.`);
        manifests.push({ source, object: object.value });
      }
    };
    for (const document of documents) {
      const [error] = document.errors;
      if (error) {
        const before = part
          .split('\n')
          .slice(lineCounter.linePos(document.range[0]).line - 1, lineCounter.linePos(error.pos[1]).line);
        throw new Error(
          `${at(error.pos[0])}: ${error.message.replace(/(: | in ).*["'].*/s, '')}.${pastingHint(before)}`,
        );
      }
      const value = valueOf(document, at);
      if (value !== null && value !== undefined) collect(value, document.contents, at());
    }
    linesBefore += part.split('\n').length - 1;
  }
  return manifests;
}

function valueOf(document: Document.Parsed, at: (offset?: number) => string): unknown {
  try {
    // Through JSON, so that an anchor that holds itself is refused, and no value is shared.
    const text = JSON.stringify(document.toJS({ maxAliasCount: MAX_ALIAS_COUNT }));
    return JSON.parse(text, withoutNulls);
  } catch (thrown) {
    const [problem] = messageOf(thrown).split('\n');
    throw new Error(`${at(document.contents?.range[0])}: its anchors cannot be expanded: ${problem}.`, {
      cause: thrown,
    });
  }
}
