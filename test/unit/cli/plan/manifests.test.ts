import { mkdir, mkdtemp, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readManifests } from '../../../../src/cli/plan/files.ts';
import { MAX_FILE_BYTES } from '../../../../src/cli/plan/limits.ts';
import { parseManifests } from '../../../../src/cli/plan/manifests.ts';
import { decode } from '../../../../src/text-encoding.ts';

const wanted = (_apiVersion, kind) => kind === 'Widget';
const read = (bytes) => parseManifests(decode(Buffer.from(bytes), 'f.yaml'), 'f.yaml', wanted);
const yaml = (name, spec = '{ note: café }') =>
  `apiVersion: x/v1\nkind: Widget\nmetadata:\n  name: ${name}\nspec: ${spec}\n`;
const object = (name) => ({ apiVersion: 'x/v1', kind: 'Widget', metadata: { name }, spec: { note: 'café' } });
const two = `${yaml('a')}---\n${yaml('b')}`;

test.for([
  ['several documents', two],
  ['empty documents and comments', `# top\n---\n---\n# only a comment\n---\n${two}--- # last\n...\n`],
  ['other kinds, even nameless', `apiVersion: k/v1\nkind: Kustomization\n---\n${two}`],
  ['CRLF', two.replaceAll('\n', '\r\n')],
  ['a BOM', `\ufeff${two}`],
  ['files with a BOM joined by cat', `\ufeff${yaml('a')}\ufeff---\n${yaml('b')}`],
  ['UTF-16 from PowerShell', Buffer.from(`\ufeff${two.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['UTF-16, big-endian', Buffer.from(`\ufeff${two}`, 'utf16le').swap16()],
  [
    'a List in JSON, indented with tabs',
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [object('a'), object('b')] }, null, '\t'),
  ],
  ['JSON objects one after another', `${JSON.stringify(object('a'))}\n${JSON.stringify(object('b'), null, 2)}\n`],
  ['JSON objects as YAML documents', `${JSON.stringify(object('a'))}\n---\n${JSON.stringify(object('b'))}`],
  [
    'anchors and merge keys',
    `apiVersion: v1\nkind: List\nitems:\n- &a ${JSON.stringify(object('a'))}\n- <<: *a\n  metadata: { name: b }\n`,
  ],
])('reads %s', ([, bytes]) => {
  expect(read(bytes).map((manifest) => manifest.object)).toEqual([object('a'), object('b')]);
});

test('reads scalars as kubectl does', () => {
  const [{ object: read1 }] = read(
    yaml('a', '{ a: yes, b: off, c: 2026-12-25T10:00:00Z, d: 10:30, e: 0755, f: ~, g: "on", h: 1e3 }'),
  );
  expect(read1.spec).toEqual({ a: true, b: false, c: '2026-12-25T10:00:00Z', d: '10:30', e: 493, g: 'on', h: 1000 });
});

test('words that look like the start of a number stay text', () => {
  expect(read(yaml('e1', '[., E5, .inf]'))[0].object).toMatchObject({
    metadata: { name: 'e1' },
    spec: ['.', 'E5', '.inf'],
  });
});

test('own keys come before merged ones, and an alias means the latest anchor before it', () => {
  const spec = '[&x 1, &a { p: *x, q: 1, r: 1 }, &x 2, { q: 2, <<: [*a, { p: 3, s: 3 }], r: ~ }, *x]';
  expect(read(yaml('a', spec))[0].object.spec).toEqual([1, { p: 1, q: 1, r: 1 }, 2, { p: 1, q: 2, s: 3 }, 2]);
});

test('reads brackets at any indentation, as kubectl does', () => {
  const spec = `\n  roles: [{\n    "name": "a]" # }\n  }]\n  tags: {\nb: 1,\nc: it's\n}\n  user: david`;
  const manifests = read(`${yaml('a', spec)}---\n${yaml('b', spec)}`);
  const wanted = { roles: [{ name: 'a]' }], tags: { b: 1, c: "it's" }, user: 'david' };
  expect(manifests.map(({ source, object }) => [source, object.spec])).toEqual([
    ['f.yaml:1', wanted],
    ['f.yaml:15', wanted],
  ]);
  expect(() => read(yaml('a', '\n  roles: [a,\n  user: david'))).toThrow(/^f\.yaml:\d: Flow sequence/);
});

test('knows the line of each object', () => {
  expect(read(`# c\n${two}`).map(({ source }) => source)).toEqual(['f.yaml:2', 'f.yaml:8']);
  expect(read(`${JSON.stringify(object('a'))}\n\n${JSON.stringify(object('b'))}`)[1].source).toBe('f.yaml:3');
});

const explosion = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n');

test.for([
  ['a tab', `${yaml('a')}---\nmetadata:\n\tname: hunter2\n`, /^f\.yaml:8: Tabs are not allowed/],
  ['a repeated key', `${yaml('a')}spec: hunter2\n`, /^f\.yaml:6: Map keys must be unique/],
  ['an open quote', `${yaml('a')}token: "hunter2\n`, /^f\.yaml:\d: Missing closing "?quote/],
  ['text after a value', `${yaml('a')}token: "x" hunter2\n`, /^f\.yaml:6: Unexpected/],
  ['no kind', `${yaml('a')}---\ntoken: hunter2\n`, /^f\.yaml:7: this is not a Kubernetes object.*kind: is required/],
  ['no name', yaml(''), /^f\.yaml:1: Widget\.metadata\.name: is required/],
  ['a label that is not text', yaml('a\n  labels: { on: true }'), /^f\.yaml:1: Widget\.metadata\.labels/],
  ['a name that Kubernetes refuses', yaml('Hunter2_'), /^f\.yaml:1: Widget\.metadata\.name: must be lowercase/],
  ['a name of 254 characters', yaml('a'.repeat(254)), /^f\.yaml:1: Widget\.metadata\.name: .*253/],
  ['a namespace with a dot', yaml('a\n  namespace: a.b'), /^f\.yaml:1: Widget\.metadata\.namespace: must be/],
  ['mistyped metadata', yaml('a\n  namespce: hunter2'), /^f\.yaml:1: Widget has no field "metadata\.namespce"/],
  [
    'a field that has slipped out of the spec',
    `${yaml('a')}token: hunter2\n`,
    /^f\.yaml:1: Widget has no field "token"/,
  ],
  ['a Markdown fence', `\`\`\`yaml\n${yaml('a')}\`\`\`\n`, /^f\.yaml:1: .*Remove the Markdown fence/],
  ['a no-break space', yaml('a').replace(': ', ':\u00a0'), /^f\.yaml:1: .*no-break spaces/],
  ['an alias explosion', `a0: &a0 x\n${explosion}`, /^f\.yaml:8: its anchors cannot be expanded.*16 MiB/],
  ['an anchor inside itself', 'a: &a [*a]', /^f\.yaml:1: its anchors cannot be expanded/],
  ['an alias without an anchor', yaml('a', '*hunter2'), /^f\.yaml:5: .*Quote a value that starts with \*/],
  ['an alias of another document', `${yaml('a', '&a 1')}---\n${yaml('b', '*a')}`, /^f\.yaml:11: .*no anchor/],
  ['a merge of text', yaml('a', '{ <<: hunter2 }'), /^f\.yaml:5: << takes a map/],
  ['a template', yaml('a', '{{ hunter2 }}'), /^f\.yaml:5: .*render it first/],
  ['a stray bracket', `]\n${yaml('a')}`, /^f\.yaml:1: Unexpected/],
  ['Latin-1', Buffer.from(yaml('a'), 'latin1'), /^f\.yaml:5: this is not UTF-8/],
])('refuses %s, naming the line and quoting nothing', ([, bytes, message]) => {
  expect(() => read(bytes)).toThrow(message);
  expect(() => read(bytes)).not.toThrow(/hunter2/);
});

test('reads what kubectl get prints, and a name of 253 characters with dots', () => {
  const name = `a.${'b'.repeat(251)}`;
  const stored = { uid: 'u', resourceVersion: '1', generation: 2, creationTimestamp: null, managedFields: [] };
  const [manifest] = read(JSON.stringify({ ...object(name), metadata: { name, ...stored }, status: {} }));
  expect(manifest.object.metadata).toEqual({ name });
});

describe('files', () => {
  async function folderWith(files) {
    const folder = await mkdtemp(join(tmpdir(), 'manifests-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    await mkdir(join(folder, 'inner'));
    await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(folder, name), text)));
    return folder;
  }
  const namesIn = async (paths, recursive = false) =>
    (await readManifests(paths, { recursive, wanted, stdin: () => Readable.from([yaml('piped')]) })).map(
      (it) => it.object.metadata.name,
    );

  test('a folder gives its manifests, and with -R those below it; - is standard input', async () => {
    const folder = await folderWith({
      'b.yml': yaml('b'),
      'a.json': JSON.stringify(object('a')),
      'README.md': ': [',
      'inner/c.yaml': yaml('c'),
    });
    expect(await namesIn([folder, '-'])).toEqual(['a', 'b', 'piped']);
    expect(await namesIn([folder], true)).toEqual(['a', 'b', 'c']);
  });

  test('a missing file, an empty folder and an oversized file are named', async () => {
    const folder = await folderWith({ 'big.yaml': '' });
    await truncate(join(folder, 'big.yaml'), MAX_FILE_BYTES + 1);
    await expect(namesIn([join(folder, 'none.yaml')])).rejects.toThrow(/none\.yaml: there is no such file/);
    await expect(namesIn([join(folder, 'inner')])).rejects.toThrow(/inner holds no \.yaml.*Add -R/);
    await expect(namesIn([folder])).rejects.toThrow(/big\.yaml is larger than 32 MiB/);
  });
});
