import { isMap, isSeq, LineCounter, type Node } from 'yaml';
import { parse } from '../../runtime/schema.ts';
import { parseDocuments } from './documents.ts';
import { InvalidYaml } from './invalid-yaml.ts';
import { type ManifestObject, parseObject, typed } from './object.ts';
import { ValueReader } from './values.ts';

/** One object from a file. */
export interface Manifest {
  /** `file:line`. */
  readonly source: string;
  readonly object: ManifestObject;
}

/** Says whether objects of this type should be checked and returned. */
export type Wanted = (apiVersion: string, kind: string, source: string) => boolean;

function linesOf(text: string): LineCounter {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) lines.addNewLine(end + 1);
  return lines;
}

/** Reads manifests as kubectl does. An object that is not `wanted` needs only its `apiVersion` and `kind`. */
export function parseManifests(text: string, file: string, wanted: Wanted): Manifest[] {
  const manifests: Manifest[] = [];
  // Files that were joined with `cat` may each start with a byte order mark.
  const plain = text.replaceAll(/\r\n?/g, '\n').replaceAll(/^\ufeff/gm, '');
  const lines = linesOf(plain);
  const sourceAt = (offset: number): string => `${file}:${lines.linePos(offset).line}`;

  function collect(value: unknown, node: Node | undefined, enclosingSource: string): void {
    const source = node?.range ? sourceAt(node.range[0]) : enclosingSource;
    const parsed = parse(typed, value, 'manifest');
    if (!parsed.valid) throw new Error(`${source}: this is not a Kubernetes object (${parsed.problem}).`);
    const { apiVersion, kind, items } = parsed.value;
    if (kind.endsWith('List') && Array.isArray(items)) {
      const nodes = isMap(node) ? node.get('items', true) : undefined;
      items.forEach((item, index) => collect(item, isSeq<Node>(nodes) ? nodes.items[index] : undefined, source));
    } else if (wanted(apiVersion, kind, source)) {
      const object = parseObject(parsed.value);
      if (!object.valid) throw new Error(`${source}: ${object.problem}.`);
      manifests.push({ source, object: object.value });
    }
  }

  const values = new ValueReader();
  try {
    for (const root of parseDocuments(plain)) {
      const value = values.read(root);
      if (value !== null) collect(value, root, file);
    }
  } catch (error) {
    throw error instanceof InvalidYaml ? new Error(`${sourceAt(error.offset)}: ${error.message}`) : error;
  }
  return manifests;
}
