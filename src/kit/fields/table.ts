/**
 * A field table has one row for each field of a spec, and derives all that must agree about those fields: the diff, the
 * request bodies, the signature, and the spec that a live resource stands for. Values are compared in the spec's terms.
 */
import type { z } from 'zod';
import { canonicalJson, type Change, fieldAt } from '../../api/index.ts';
import { valueAt, type Values, withValueAt } from './paths.ts';
import type { FieldRow, FieldRows } from './row.ts';
import { type FieldMemory, finishedWrite, isWritePending, noteOn, pendingWrite } from './sent-values.ts';

interface Field<Live, Context> extends FieldRow<unknown, Live, Context> {
  /** Its path in the table's schema. */
  readonly path: string;
  /** Its path in the object's spec, which also names it in the record. */
  readonly name: string;
  readonly sensitive: boolean;
  readonly immutable: boolean;
  /** Every create sends it as the spec has it, and every read shows it. */
  readonly identifies: boolean;
}

/** What an update's body is built from, besides the spec. */
export interface UpdateOptions extends FieldMemory {
  /** For a call that replaces the resource: what `read` gave. A field that the spec leaves out is sent as it is there. */
  readonly keep?: Values | undefined;
  /** The body to start from, with members that the table has no row for. */
  readonly base?: Values | undefined;
}

/** The fields of a spec, or of one block of it. `defineRestKind` and `restPart` make one from their `fields`. */
export class FieldTable<Spec extends object, Live = unknown, Context = unknown> {
  readonly #fields: readonly Field<Live, Context>[];

  /** `prefix` is the block's path in the object's spec, with its final dot. Throws if a row names no field. */
  constructor(schema: z.ZodType<Spec>, rows: FieldRows<Spec, Live, Context>, prefix = '') {
    this.#fields = Object.entries<FieldRow<unknown, Live, Context>>(rows).map(([path, row]) => {
      const declared = fieldAt(schema, path);
      if (!declared) throw new TypeError(`The field table has a row for ${prefix}${path}, which the schema lacks`);
      const sensitive = row.sensitive ?? declared.sensitive;
      const isAlwaysSent = !declared.optional || row.initial !== undefined;
      const identifies = isAlwaysSent && !sensitive && !row.readBack && !row.resolve;
      return { ...row, path, name: prefix + path, sensitive, identifies, immutable: declared.immutable };
    });
  }

  /** Whether a change to one of the fields would be refused. */
  get canRefuse(): boolean {
    return this.#fields.some(({ immutable, createOnly }) => immutable || createOnly);
  }

  /** The resource in the spec's terms. A field that it does not report is left out. */
  async read(live: Live, context: Context): Promise<Values> {
    let found: Values = {};
    for (const field of this.#fields) {
      if (field.readBack === 'never') continue;
      const { path, wire = path, read = wire } = field;
      const value = typeof read === 'string' ? valueAt(live, read) : await read(live, context);
      found = withValueAt(found, path, field.fromWire ? await field.fromWire(value, context) : value);
    }
    return found;
  }

  /** The spec that a resource stands for, fit to print, and the fields that it cannot give. */
  async toSpec(live: Live, context: Context): Promise<{ spec: Values; unreadable: string[] }> {
    const found = await this.read(live, context);
    let spec: Values = {};
    const unreadable = [];
    for (const field of this.#fields) {
      const value = normalized(field, found);
      if (field.sensitive || (field.readBack && value === undefined)) unreadable.push(field.name);
      else spec = withValueAt(spec, field.path, value);
    }
    return { spec, unreadable };
  }

  /** The spec with the values that the rows' `resolve` give. Pass it to the other methods in the spec's place. */
  async resolve(spec: Partial<Spec>, context: Context, found?: Values): Promise<Values> {
    let wanted: Values = {};
    for (const field of this.#fields) {
      const value = valueAt(spec, field.path);
      const resolved = field.resolve ? await field.resolve(value, context, normalized(field, found)) : value;
      wanted = withValueAt(wanted, field.path, resolved);
    }
    return wanted;
  }

  /** For `Kind.diff`. `found` is what `read` gave. */
  diff(spec: Partial<Spec> | Values, found: Values, memory: FieldMemory = {}): Change[] {
    return this.#fields.flatMap((field) => changeOf(field, wantedOf(field, spec, memory), found, memory) ?? []);
  }

  /** For `Kind.entries`: the fields to reset later, and the write-only ones that are about to change. */
  entries(spec: Partial<Spec> | Values, memory: FieldMemory = {}): string[] {
    return this.#fields.flatMap((field) => {
      const isSet = normalized(field, spec) !== undefined;
      const willChange = field.readBack === 'never' && changeOf(field, wantedOf(field, spec, memory), {}, memory);
      return [
        ...(field.reset !== undefined && isSet ? [field.name] : []),
        ...(willChange && memory.notes?.[field.name] !== undefined ? [pendingWrite(field.name, memory)] : []),
      ];
    });
  }

  /** The body of a create, laid over `base`. */
  async createBody(spec: Partial<Spec> | Values, context: Context, base: Values = {}): Promise<Values> {
    let body = base;
    for (const field of this.#fields) {
      const value = await onWire(field, sendable(field, spec), context);
      body = withValueAt(body, field.wire ?? field.path, value === undefined ? field.initial : value);
    }
    return body;
  }

  /** The body of an update: every field that is set or is due for a reset, but for those that only a create sends. */
  async updateBody(spec: Partial<Spec> | Values, context: Context, options: UpdateOptions = {}): Promise<Values> {
    let body = options.base ?? {};
    for (const field of this.#fields) {
      if (field.createOnly) continue;
      const given = sendable(field, spec) ?? resetOf(field, options) ?? sendable(field, options.keep);
      const value = await onWire(field, given, context);
      body = withValueAt(body, field.wire ?? field.path, value === undefined && options.keep ? field.initial : value);
    }
    return body;
  }

  /** For the receipt of a create or an update: what was sent of the fields that may not read back. */
  notes(spec: Partial<Spec> | Values, memory: FieldMemory = {}): Record<string, string> {
    const notes: Record<string, string> = {};
    for (const field of this.#fields) {
      const { name, readBack, sensitive } = field;
      const value = wantedOf(field, spec, memory);
      if (!readBack || value === undefined) continue;
      notes[name] = noteOn(name, value, sensitive, memory);
      if (readBack === 'never') Object.assign(notes, finishedWrite(name, memory));
    }
    return notes;
  }

  /** For `signature.sent`: the fields that a spec always has, and those with an `initial` value that it sets. */
  signature(spec: Partial<Spec> | Values): Values {
    const values = this.#fields.map((field) => [field.path, field.identifies ? normalized(field, spec) : undefined]);
    return Object.fromEntries(values.filter(([, value]) => value !== undefined));
  }

  /** The signature of each create that could have led to `found`. Pick `signature.found` from them with `wasSent`. */
  possibleSignatures(found: Values): Values[] {
    let signatures = [this.signature(found)];
    for (const { path, initial, identifies } of this.#fields) {
      if (!identifies || initial === undefined) continue;
      signatures = signatures.flatMap((whole) => {
        const { [path]: value, ...without } = whole;
        return value === undefined ? [whole] : [whole, without];
      });
    }
    return signatures;
  }
}

function normalized<Live, Context>(field: Field<Live, Context>, values: unknown): unknown {
  const value = valueAt(values, field.path);
  return value !== undefined && field.normalize ? field.normalize(value) : value;
}

/** The value as it was written, unless its normal form says that it is left out. */
function sendable<Live, Context>(field: Field<Live, Context>, values: unknown): unknown {
  return normalized(field, values) === undefined ? undefined : valueAt(values, field.path);
}

function resetOf<Live, Context>({ name, reset }: Field<Live, Context>, { applied }: FieldMemory): unknown {
  return applied?.includes(name) ? reset : undefined;
}

function wantedOf<Live, Context>(field: Field<Live, Context>, spec: unknown, memory: FieldMemory): unknown {
  return normalized(field, spec) ?? resetOf(field, memory);
}

function onWire<Live, Context>(field: Field<Live, Context>, value: unknown, context: Context): unknown {
  return value !== undefined && field.toWire ? field.toWire(value, context) : value;
}

function changeOf<Live, Context>(
  field: Field<Live, Context>,
  to: unknown,
  found: Values,
  memory: FieldMemory,
): Change | undefined {
  if (to === undefined) return undefined;
  const { name, sensitive, readBack, createOnly } = field;
  // A reset compares with the value as it was read, since its normal form may be "left out".
  let from = normalized(field, found) ?? valueAt(found, field.path);
  if (from === undefined && readBack) {
    from = memory.notes?.[name];
    // Without a note, nothing is known about the field, and only a create could send it.
    if (from === undefined && createOnly) return undefined;
    if (from === noteOn(name, to, sensitive, memory) && !isWritePending(name, memory)) return undefined;
  } else if (canonicalJson(from ?? field.reset) === canonicalJson(to)) return undefined;
  return {
    field: name,
    from,
    to,
    ...(sensitive && { sensitive }),
    ...(createOnly && { refused: refusalOf(from, to, sensitive) }),
  };
}

function refusalOf(from: unknown, to: unknown, sensitive: boolean): string {
  const values = sensitive ? '' : ` from ${JSON.stringify(from)} to ${JSON.stringify(to)}`;
  return `It cannot change${values} without destroying the resource`;
}
