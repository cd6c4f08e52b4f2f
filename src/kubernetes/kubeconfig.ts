import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { z } from 'zod';
import { parse, YAMLParseError } from 'yaml';
import { KubeError, messageOf } from './errors.ts';

const tokenFilesSchema = z.object({
  users: z
    .array(z.object({ name: z.string(), user: z.object({ tokenFile: z.string().optional() }).nullish() }))
    .nullish(),
});

/** Which cluster to talk to, and as whom. */
export interface ClusterChoice {
  /** A file. Without it: `KUBECONFIG`, else the pod's service account, else `~/.kube/config`. */
  readonly kubeconfig?: string | undefined;
  /** One of the kubeconfig's contexts, in place of its current one. With it, a pod's service account is never used. */
  readonly context?: string | undefined;
}

const badKubeconfig = (message: string): KubeError => new KubeError(0, 'BadKubeconfig', message);

function readFile(path: string): KubeConfig {
  const config = new KubeConfig();
  try {
    const document: unknown = parse(readFileSync(path, 'utf8'), { logLevel: 'error' });
    const listed = tokenFilesSchema.safeParse(document);
    if (!listed.success) throw new Error('it is not a kubeconfig');
    config.loadFromString(JSON.stringify(document));
    config.makePathsAbsolute(dirname(path));
    // client-node overlooks kubectl's `tokenFile`, but reads the same file when it is given as an auth provider.
    config.users = config.users.map((user) => {
      const file = listed.data.users?.find(({ name }) => name === user.name)?.user?.tokenFile;
      if (file === undefined) return user;
      const authProvider = { name: 'tokenFile', config: { tokenFile: resolve(dirname(path), file) } };
      return { ...user, token: undefined, authProvider };
    });
    return config;
  } catch (error) {
    // A YAML error quotes the lines around it, which may hold a token.
    const cause =
      error instanceof YAMLParseError ? `invalid YAML at line ${error.linePos?.[0].line ?? 1}` : messageOf(error);
    throw badKubeconfig(`Cannot read the kubeconfig ${path}: ${cause}`);
  }
}

/** As in kubectl, the first file to define a name or the current context wins. */
function readFiles(paths: readonly string[], chosen: string | undefined): KubeConfig {
  const files = paths.map(readFile);
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: files.flatMap((file) => file.clusters),
    users: files.flatMap((file) => file.users),
    contexts: files.flatMap((file) => file.contexts),
    currentContext: chosen ?? files.map((file) => file.currentContext).find(Boolean) ?? '',
  });

  const fail = (cause: string): KubeError => badKubeconfig(`The kubeconfig ${paths.join(delimiter)} ${cause}`);
  if (!config.currentContext)
    throw fail('has no current-context. Choose one with --context or kubectl config use-context');
  const context = config.getContextObject(config.currentContext);
  if (!context) {
    const known = config.contexts.map(({ name }) => name).join(', ') || 'none';
    const detail = chosen === undefined ? ', which is its current-context' : `. It has: ${known}`;
    throw fail(`has no context "${config.currentContext}"${detail}`);
  }
  const cluster = config.getCurrentCluster();
  if (!cluster) throw fail(`has no cluster "${context.cluster}"`);
  if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw fail(`gives cluster "${cluster.name}" a server that is not an http(s) URL`);
  }
  if (context.user && !config.getCurrentUser()) throw fail(`has no user "${context.user}"`);
  const user = config.getCurrentUser();
  const missing = [cluster.caFile, user?.certFile, user?.keyFile].find((file) => file && !existsSync(file));
  if (missing) throw fail(`refers to ${missing}, which does not exist`);
  return config;
}

export function loadKubeconfig({ kubeconfig, context }: ClusterChoice = {}): KubeConfig {
  if (kubeconfig) return readFiles([kubeconfig], context);

  const listed = (process.env['KUBECONFIG'] ?? '').split(delimiter).filter(Boolean);
  if (listed.length > 0) {
    const present = listed.filter((file) => existsSync(file));
    return readFiles(present.length > 0 ? present : listed, context);
  }

  if (process.env['KUBERNETES_SERVICE_HOST'] && context === undefined) {
    const config = new KubeConfig();
    config.loadFromCluster();
    const caFile = config.getCurrentCluster()?.caFile;
    if (caFile !== undefined && existsSync(caFile)) return config;
    throw badKubeconfig(
      `This pod has no service account credentials (${caFile} is missing). Set automountServiceAccountToken, or pass --kubeconfig`,
    );
  }

  const personal = join(homedir(), '.kube', 'config');
  if (existsSync(personal)) return readFiles([personal], context);
  throw badKubeconfig(`No cluster to connect to: pass --kubeconfig or set KUBECONFIG (${personal} does not exist)`);
}

/** The namespace of the pod, or of the kubeconfig's context. */
export function ownNamespace(choice?: ClusterChoice): string {
  const config = loadKubeconfig(choice);
  return config.getContextObject(config.currentContext)?.namespace?.trim() || 'default';
}
