import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readPermittedFile } from '../../../../src/providers/pulsar/connection/files.ts';
import { createScratchFolder } from '../../../../src/local-servers/index.ts';

const scratch = await createScratchFolder('pulsar-files');
afterAll(() => scratch.remove());
const at = (name: string) => join(scratch.path, name);

for (const folder of ['allowed/..data', 'allowed-too', 'second']) await mkdir(at(folder), { recursive: true });
for (const file of ['allowed/..data/token', 'allowed-too/token', 'second/token', 'private'])
  await writeFile(at(file), file);
await writeFile(at('allowed/huge'), Buffer.alloc(4 * 2 ** 20 + 1));
await symlink('..data/token', at('allowed/token'));
await symlink('../private', at('allowed/escape'));
await symlink('..', at('allowed/parent'));
await symlink('second', at('linked'));

const read = (name: string, roots = ['allowed', 'linked']) => readPermittedFile(roots.map(at), name, 'spec.file');

test.for([
  ['a link within the folder, as in a mounted Secret', at('allowed/token'), 'allowed/..data/token'],
  ['a relative path', 'token', 'allowed/..data/token'],
  ['a name that only starts with two dots', '..data/token', 'allowed/..data/token'],
  ['a second folder that is itself a link', at('linked/token'), 'second/token'],
])('it reads %s', async ([, name, content]) => expect(await read(name)).toBe(content));

test.for([
  ['a file elsewhere', at('private')],
  ['a file elsewhere that does not exist, in the same words', at('absent')],
  ['a way up', '../private'],
  ['a way up that starts inside', `${at('allowed')}/../private`],
  ['a folder whose name starts like the allowed one', at('allowed-too/token')],
  ['a link that leads out', 'escape'],
  ['a linked folder that leads out', 'parent/private'],
])('it refuses %s', async ([, name]) => {
  await expect(read(name)).rejects.toMatchObject({
    remedy: 'stall',
    message: expect.stringMatching(/^spec\.file names the file .*, which is not below a --pulsar-file-root/),
  });
});

test('it reads nothing when no folder is named', async () => {
  await expect(read(at('allowed/token'), [])).rejects.toThrow(/reads no files\. Use a Secret, or start it with/);
});

test('it waits for a file that is missing, and refuses a folder or a huge file', async () => {
  await expect(read('later')).rejects.toMatchObject({ remedy: 'wait', message: expect.stringContaining('ENOENT') });
  await expect(read('..data')).rejects.toThrow('not a file of at most 4 MiB');
  await expect(read('huge')).rejects.toThrow('not a file of at most 4 MiB');
});
