/** The parts of a kubeconfig that Stateward reads. kubectl writes `null` and `""` for fields that are not set. */
import { z } from 'zod';

const optional = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> =>
  schema.nullish().transform((value) => value || undefined);

const text = optional(z.string());
const texts = optional(z.array(z.string()));

/** An entry is checked only when it is used, so that a stray one breaks nothing, as in kubectl. */
const entries = optional(z.array(z.looseObject({ name: z.string().optional().catch(undefined) }).nullable()));

export const fileSchema = z.object({ 'current-context': text, contexts: entries, clusters: entries, users: entries });

export const contextSchema = z.object({ cluster: text, user: text, namespace: text });

export const clusterSchema = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': optional(z.boolean()),
  'tls-server-name': text,
  'proxy-url': text,
  extensions: entries,
});

const execSchema = z.object({
  apiVersion: text,
  command: z.string(),
  args: texts,
  env: optional(z.array(z.object({ name: z.string(), value: text }))),
  installHint: text,
  provideClusterInfo: optional(z.boolean()),
});

export const userSchema = z.object({
  token: text,
  tokenFile: text,
  /** client-node's spelling of `tokenFile`. */
  'token-file': text,
  username: text,
  password: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  'auth-provider': z.unknown().optional(),
  exec: optional(execSchema),
  as: text,
  'as-uid': text,
  'as-groups': texts,
  'as-user-extra': optional(z.record(z.string(), z.array(z.string()))),
});

export type Cluster = Partial<z.output<typeof clusterSchema>> & { readonly server: string };
export type User = Partial<z.output<typeof userSchema>>;
export type ExecPlugin = z.output<typeof execSchema>;
