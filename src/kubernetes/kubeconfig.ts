/** Finds the cluster and the user to connect as, in the places and by the rules that kubectl uses. */
import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { parse, YAMLParseError } from 'yaml';
import { z } from 'zod';
import { decode } from '../text-encoding.ts';
import { KubeError, messageOf } from './errors.ts';
import { type Cluster, clusterSchema, contextSchema, fileSchema, type User, userSchema } from './kubeconfig-schema.ts';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Which cluster to talk to, and as whom. */
export interface ClusterChoice {
  /** A file. Without it: `KUBECONFIG`, else the pod's service account, else `~/.kube/config`. */
  readonly kubeconfig?: string | undefined;
  /** One of the kubeconfig's contexts, in place of its current one. With it, a pod's service account is never used. */
  readonly context?: string | undefined;
}

/** One context of a kubeconfig, with its cluster and user. Every path in it is absolute. */
export interface KubeContext {
  readonly cluster: Cluster;
  readonly user: User;
  readonly namespace: string | undefined;
}

type KubeconfigFile = z.output<typeof fileSchema> & { readonly path: string };

const badKubeconfig = (message: string): KubeError => new KubeError(0, 'BadKubeconfig', message);

/** Returns `undefined` for an empty file. */
function readFile(path: string): KubeconfigFile | undefined {
  try {
    const document: unknown = parse(decode(readFileSync(path), path), {
      logLevel: 'error',
      merge: true,
      uniqueKeys: false,
    });
    if (document === null) return undefined;
    const file = fileSchema.safeParse(document).data;
    if (!file) throw new Error('it is not a kubeconfig');
    return { ...file, path };
  } catch (error) {
    // A YAML error quotes the lines around it, which may hold a token.
    const cause =
      error instanceof YAMLParseError ? `invalid YAML at line ${error.linePos?.[0].line ?? 1}` : messageOf(error);
    throw badKubeconfig(`Cannot read the kubeconfig ${path}: ${cause}`);
  }
}

/** Finds the first entry with this name. `absolute` resolves a path against the file that the entry is in. */
function findEntry<Value>(
  files: readonly KubeconfigFile[],
  kind: 'context' | 'cluster' | 'user',
  name: string,
  schema: z.ZodType<Value>,
): { value: Value; absolute: (path: string | undefined) => string | undefined } | undefined {
  for (const file of files) {
    const entry = file[`${kind}s`]?.find((candidate) => candidate?.name === name);
    if (!entry) continue;
    const parsed = schema.safeParse(entry[kind] ?? {});
    if (parsed.success) return { value: parsed.data, absolute: (path) => path && resolve(dirname(file.path), path) };
    const field = z.core.toDotPath(parsed.error.issues[0]?.path ?? []) || kind;
    throw badKubeconfig(`The kubeconfig ${file.path} has an invalid ${field} in ${kind} "${name}"`);
  }
  return undefined;
}

function findUser(files: readonly KubeconfigFile[], name: string): User | undefined {
  const found = findEntry(files, 'user', name, userSchema);
  if (!found) return undefined;
  const { value: user, absolute } = found;
  const { exec } = user;
  // A bare command is looked up on the PATH.
  const command = exec && basename(exec.command) !== exec.command ? absolute(exec.command) : undefined;
  return {
    ...user,
    tokenFile: absolute(user.tokenFile) ?? user['token-file'],
    'client-certificate': absolute(user['client-certificate']),
    'client-key': absolute(user['client-key']),
    exec: exec && { ...exec, command: command ?? exec.command },
  };
}

/** As in kubectl, the first file to define a name or the current context wins. */
function readFiles(paths: readonly string[], chosen: string | undefined): KubeContext {
  const fail = (cause: string): KubeError => badKubeconfig(`The kubeconfig ${paths.join(delimiter)} ${cause}`);
  const files = paths.flatMap((path) => readFile(path) ?? []);
  if (files.length === 0) throw fail('is empty, so it is not a kubeconfig');

  const name = chosen ?? files.map((file) => file['current-context']).find(Boolean);
  if (!name) throw fail('has no current-context. Choose one with --context or kubectl config use-context');
  const context = findEntry(files, 'context', name, contextSchema)?.value;
  if (!context) {
    const known = files.flatMap((file) => file.contexts?.flatMap((entry) => entry?.name ?? []) ?? []);
    const detail = chosen === undefined ? ', which is its current-context' : `. It has: ${known.join(', ') || 'none'}`;
    throw fail(`has no context "${name}"${detail}`);
  }

  if (context.cluster === undefined) throw fail(`names no cluster in context "${name}"`);
  const found = findEntry(files, 'cluster', context.cluster, clusterSchema);
  if (!found) throw fail(`has no cluster "${context.cluster}"`);
  const { server = '', 'certificate-authority': caFile } = found.value;
  if (!/^https?:\/\//.test(server) || !URL.canParse(server)) {
    throw fail(`gives cluster "${context.cluster}" a server that is not an http(s) URL`);
  }
  const cluster = { ...found.value, server, 'certificate-authority': found.absolute(caFile) };

  const user = context.user === undefined ? {} : findUser(files, context.user);
  if (!user) throw fail(`has no user "${context.user}"`);
  const needed = [cluster['certificate-authority'], user['client-certificate'], user['client-key']];
  const missing = needed.find((file) => file && !existsSync(file));
  if (missing) throw fail(`refers to ${missing}, which does not exist`);
  return { cluster, user, namespace: context.namespace };
}

/** The context of a pod, from the variables and the service account's files that the kubelet gives it. */
export function podContext(host: string, port = '443', folder = SERVICE_ACCOUNT): KubeContext {
  const [caFile, namespaceFile] = [join(folder, 'ca.crt'), join(folder, 'namespace')];
  if (!existsSync(caFile)) {
    throw badKubeconfig(
      `This pod has no service account credentials (${caFile} is missing). Set automountServiceAccountToken, or pass --kubeconfig`,
    );
  }
  return {
    cluster: { server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`, 'certificate-authority': caFile },
    user: { tokenFile: join(folder, 'token') },
    namespace: existsSync(namespaceFile) ? readFileSync(namespaceFile, 'utf8') : undefined,
  };
}

export function loadKubeconfig({ kubeconfig, context }: ClusterChoice = {}): KubeContext {
  if (kubeconfig) return readFiles([kubeconfig], context);

  const { KUBECONFIG = '', KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const listed = KUBECONFIG.split(delimiter).filter(Boolean);
  if (listed.length > 0) {
    const present = listed.filter((file) => existsSync(file));
    return readFiles(present.length > 0 ? present : listed, context);
  }
  if (host && context === undefined) return podContext(host, port);

  const personal = join(homedir(), '.kube', 'config');
  if (existsSync(personal)) return readFiles([personal], context);
  throw badKubeconfig(`No cluster to connect to: pass --kubeconfig or set KUBECONFIG (${personal} does not exist)`);
}

/** The namespace of the pod, or of the kubeconfig's context. */
export function ownNamespace(choice?: ClusterChoice): string {
  return loadKubeconfig(choice).namespace?.trim() || 'default';
}
