/** At these sizes, linear work takes milliseconds and quadratic work takes many seconds. */
const LONG = 100_000;
const MANY = 40_000;
/** Below the limits of the kinds, so that their functions get to see the list. */
const SEVERAL = 1500;

const FILLERS = ['/', ' ', '1', 'a', '.', '-', 'a.', '1s', '\n', '%', '"', '😀'];
const ODD = ['', '..', '__proto__', 'constructor', '\ud800', '\0', '$&'];

const isObject = (value) => typeof value === 'object' && value !== null;

/** Each value is `[what it is, a function that makes it]`, since most are never picked. */
function strings(usual = '') {
  const runs = FILLERS.flatMap((filler) => {
    const run = () => filler.repeat(LONG / filler.length);
    const name = `a run of ${JSON.stringify(filler)}`;
    return [
      [`${name} and a "!"`, () => `${run()}!`],
      [`the usual text, ${name} and a letter`, () => `${usual}${run()}x`],
    ];
  });
  const nested = ['JSON nested deeply', () => '['.repeat(LONG / 2) + ']'.repeat(LONG / 2)];
  return [...runs, nested, ...ODD.map((text) => [JSON.stringify(text), () => text])];
}

const numbered = (text, index) =>
  /^\d+\.\d+\.\d+\.\d+/.test(text) ? text.replace(/^\d+\.\d+\.\d+/, `10.${index >> 8}.${index & 255}`) : text + index;

/** Ways to make the element at an index: all alike, or differing in one string. */
function elements(usual) {
  const alike = { name: 'equal elements', at: () => usual };
  if (typeof usual === 'string') return [alike, { name: 'distinct elements', at: (index) => numbered(usual, index) }];
  const distinct = Object.entries(isObject(usual) && !Array.isArray(usual) ? usual : {})
    .filter(([, member]) => typeof member === 'string')
    .slice(0, 3)
    .map(([key, text]) => ({
      name: `elements that differ in ${key}`,
      at: (index) => ({ ...usual, [key]: numbered(text, index) }),
    }));
  return [alike, ...distinct];
}

function lists(usual) {
  // A reply may have 16 MiB, and an object 1.5 MB.
  const most = Math.min(MANY, Math.floor(3_000_000 / JSON.stringify(usual).length));
  const sized = [most, Math.min(SEVERAL, most)].flatMap((length) => elements(usual).map((way) => ({ length, ...way })));
  return [{ length: MANY, name: 'zeros', at: () => 0 }, ...sized].map(({ length, name, at }) => [
    `${length} ${name}`,
    () => Array.from({ length }, (_, index) => at(index)),
  ]);
}

function maps(usual) {
  const filled = (length, value) => () =>
    Object.fromEntries(Array.from({ length }, (_, index) => [`k${index}`, value]));
  return [
    [`${MANY} keys with zeros`, filled(MANY, 0)],
    [`${SEVERAL} keys`, filled(SEVERAL, usual)],
    ['a long key', () => ({ ['/'.repeat(LONG)]: usual })],
    ['odd keys', () => Object.fromEntries(ODD.map((key) => [key, usual]))],
  ];
}

/** The least value that a CRD's schema accepts. */
function least(schema) {
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'array') return [least(schema.items)];
  if (schema.type !== 'object') return { integer: 1, number: 1, boolean: true }[schema.type] ?? 'a';
  return Object.fromEntries((schema.required ?? []).map((key) => [key, least(schema.properties[key])]));
}

const below = (places, put) => places.map((place) => ({ ...place, put: (value) => put(place.put(value)) }));

/**
 * Every string, list and map that a CRD's schema allows. Each comes with the values to try there, and with `put`,
 * which gives the example with one of them in that place.
 */
export function placesInSchema(schema, example = least(schema), path = 'spec') {
  const here = (values) => ({ path, values, put: (value) => value });
  if (schema.type === 'array') {
    const [first = least(schema.items), ...rest] = example;
    const inner = placesInSchema(schema.items, first, `${path}[0]`);
    return [here(lists(first)), ...below(inner, (item) => [item, ...rest])];
  }
  if (isObject(schema.additionalProperties)) {
    const inner = placesInSchema(schema.additionalProperties, undefined, `${path}.k`);
    return [here(maps(least(schema.additionalProperties))), ...below(inner, (k) => ({ ...example, k }))];
  }
  if (schema.type === 'object') {
    return Object.entries(schema.properties ?? {}).flatMap(([key, member]) =>
      below(placesInSchema(member, example[key], `${path}.${key}`), (value) => ({ ...example, [key]: value })),
    );
  }
  return ['integer', 'number', 'boolean'].includes(schema.type) ? [] : [here(strings(String(example)))];
}

/** The same for every string, list and object of a reply. */
export function placesInJson(json, path = 'reply') {
  const here = (values) => ({ path, values, put: (value) => value });
  if (typeof json === 'string') return [here(strings(json))];
  if (Array.isArray(json)) {
    const [first = 'a', ...rest] = json;
    return [here(lists(first)), ...below(placesInJson(first, `${path}[0]`), (item) => [item, ...rest])];
  }
  if (!isObject(json)) return [];
  const members = Object.entries(json).flatMap(([key, member]) =>
    below(placesInJson(member, `${path}.${key}`), (value) => ({ ...json, [key]: value })),
  );
  return [here(maps(Object.values(json)[0] ?? 'a')), ...members];
}
