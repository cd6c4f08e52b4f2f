import { type EngineName, engineAt, mountPath } from '../api/mounts.ts';
import type { KeyName } from '../api/transit.ts';

/** The ways to use a key. Each has an ACL policy, which heist's VaultBinding grants by name. */
export const USES = ['read', 'encrypt', 'decrypt', 'rewrap', 'datakey', 'hmac', 'sign', 'verify'] as const;
export type Use = (typeof USES)[number];

const HASHES = ['sha2-224', 'sha2-256', 'sha2-384', 'sha2-512'];
const RULE = /\s*path\s+"([^"\\]*)"\s*\{\s*capabilities\s*=\s*\[\s*"(\w+)"\s*(?:,\s*)?\]\s*\}\s*/gy;

interface Rule {
  readonly path: string;
  readonly capability: string;
}

function pathsFor(use: Use, name: string): string[] {
  switch (use) {
    case 'read':
      return [`keys/${name}`];
    case 'datakey':
      return [`datakey/plaintext/${name}`, `datakey/wrapped/${name}`];
    case 'hmac':
    case 'sign':
    case 'verify':
      return [`${use}/${name}`, ...HASHES.map((hash) => `${use}/${name}/${hash}`)];
    default:
      return [`${use}/${name}`];
  }
}

function rulesFor(use: Use, { engine, name }: KeyName): Rule[] {
  const capability = use === 'read' ? 'read' : 'update';
  return pathsFor(use, name).map((below) => ({ path: `${mountPath(engine)}/${below}`, capability }));
}

/** None, unless the whole text is rules of the plain form that heist and this operator write. */
function rulesIn(text: string): Rule[] {
  const matches = [...text.matchAll(RULE)];
  if (matches.map(([rule]) => rule).join('') !== text) return [];
  return matches.map(([, path = '', capability = '']) => ({ path, capability }));
}

const printed = (rules: readonly Rule[]): string[] =>
  rules.map(({ path, capability }) => `path ${JSON.stringify(path)} {\n  capabilities = ["${capability}"]\n}`);

export function policyName(use: Use, { engine, name }: KeyName): string {
  return `managed.transit.key.${use}.${engine.namespace}.${name}`;
}

export function policyText(use: Use, key: KeyName): string {
  return printed(rulesFor(use, key)).join('\n');
}

/** Whether the text grants exactly this use of the key, whatever its layout and order. */
export function grantsExactly(text: string, use: Use, key: KeyName): boolean {
  return printed(rulesIn(text)).toSorted().join() === printed(rulesFor(use, key)).toSorted().join();
}

/** A policy's name leaves out the engine, so it may be that of a key of the same name in another engine. */
export function otherEngineIn(text: string, use: Use, key: KeyName): EngineName | undefined {
  const engine = engineAt(rulesIn(text)[0]?.path.split('/', 4).join('/') ?? '');
  if (engine?.namespace !== key.engine.namespace || engine.name === key.engine.name) return undefined;
  return grantsExactly(text, use, { ...key, engine }) ? engine : undefined;
}
