/**
 * Turns parsed YAML into the JSON values that kubectl would send. The `toJS` of the `yaml` package does not serve:
 * it searches all earlier anchors and aliases for each alias, and does not limit how much text the aliases repeat.
 */
import { type Alias, isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { isFields } from '../../api/json.ts';
import { InvalidYaml } from './invalid-yaml.ts';
import { MAX_DEPTH, MAX_REPEATED_LENGTH } from './limits.ts';

/** JSON has no NaN or infinity, and the package reads words such as `e1` and `.` as NaN. They stay text. */
const scalarOf = ({ value, source }: Scalar.Parsed): unknown =>
  typeof value === 'number' && !Number.isFinite(value) ? source : value;

/** The value of an anchor, and its size with every alias inside it written out. */
interface Anchored {
  readonly value: unknown;
  readonly length: number;
  readonly levels: number;
}

/** Converts the documents of one file. */
export class ValueReader {
  readonly #anchors = new Map<string, Anchored>();
  #repeatedLength = 0;
  /** The greatest depth that has been reached inside the innermost open anchor. */
  #deepest = 0;

  /** A field that is null is left out, as the API server does. Throws `InvalidYaml`. */
  read(root: ParsedNode): unknown {
    this.#anchors.clear();
    // Going through JSON gives each alias a copy of its own.
    return JSON.parse(JSON.stringify(this.#valueOf(root, 0)));
  }

  #valueOf(node: ParsedNode | null, depth: number): unknown {
    if (node === null) return null;
    if (isAlias(node)) return this.#expand(node, depth);
    if (!node.anchor) return this.#contentOf(node, depth);

    const [repeatedBefore, deepestBefore] = [this.#repeatedLength, this.#deepest];
    this.#anchors.delete(node.anchor);
    this.#deepest = depth;
    const value = this.#contentOf(node, depth);
    const length = node.range[1] - node.range[0] + this.#repeatedLength - repeatedBefore;
    this.#anchors.set(node.anchor, { value, length, levels: this.#deepest - depth });
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return value;
  }

  #contentOf(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): unknown {
    if (isScalar(node)) return scalarOf(node);
    this.#reach(depth + 1, node);
    return isMap(node) ? this.#fieldsOf(node, depth + 1) : node.items.map((item) => this.#valueOf(item, depth + 1));
  }

  #reach(depth: number, node: ParsedNode): void {
    if (depth > MAX_DEPTH) throw InvalidYaml.tooDeep(node.range[0]);
    this.#deepest = Math.max(this.#deepest, depth);
  }

  #expand(alias: Alias.Parsed, depth: number): unknown {
    const refusal = (cause: string): InvalidYaml =>
      new InvalidYaml(alias.range[0], `its anchors cannot be expanded: ${cause}.`);
    const anchored = this.#anchors.get(alias.source);
    if (!anchored) throw refusal('an alias has no anchor that ends before it. Quote a value that starts with *');
    this.#repeatedLength += anchored.length;
    if (this.#repeatedLength > MAX_REPEATED_LENGTH) {
      throw refusal(`the aliases of this file repeat more than ${MAX_REPEATED_LENGTH / 2 ** 20} MiB`);
    }
    this.#reach(depth + anchored.levels, alias);
    return anchored.value;
  }

  #fieldsOf(map: YAMLMap.Parsed, depth: number): object {
    const own = new Map<string, unknown>();
    const merged = new Map<string, unknown>();
    for (const pair of map.items) {
      const [key, value] = [this.#valueOf(pair.key, depth), this.#valueOf(pair.value, depth)];
      const refusal = (message: string): InvalidYaml => new InvalidYaml((pair.key ?? map).range[0], message);
      // The package reads the merge key `<<` as a symbol.
      if (typeof key === 'symbol') {
        for (const fields of [value].flat()) {
          if (!isFields(fields)) throw refusal('<< takes a map, or a list of maps.');
          for (const [name, field] of Object.entries(fields)) if (!merged.has(name)) merged.set(name, field);
        }
      } else if (typeof key === 'string' || typeof key === 'number' || typeof key === 'boolean' || key === null) {
        const name = String(key ?? '');
        if (own.has(name)) throw refusal('Map keys must be unique.');
        own.set(name, value);
      } else {
        throw refusal('a key is a list or a map. If this is a template, render it first.');
      }
    }
    for (const [name, field] of merged) if (!own.has(name)) own.set(name, field);
    return Object.fromEntries([...own].filter(([, field]) => field !== null));
  }
}
