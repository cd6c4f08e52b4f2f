import { z } from 'zod';
import { type Flag, sensitive } from '../../api/index.ts';

/** Whether a token or a namespace can travel in an HTTP header as it is. */
export const fitsHeader = (text: string): boolean => /^[!-~]+$/.test(text);

const headerText = z.string().trim().refine(fitsHeader, 'must be printable ASCII without spaces');

function isPlainUrl(text: string): boolean {
  if (!/^https?:\/\/[^?#]+$/i.test(text) || !URL.canParse(text)) return false;
  const { username, password } = new URL(text);
  return username === '' && password === '';
}

export const settingsSchema = z.object({
  address: z
    .string()
    .trim()
    .refine(isPlainUrl, 'must be an http or https URL without credentials, such as https://vault.example.com:8200')
    .optional(),
  namespace: headerText.optional(),
  caCerts: z.array(z.string()).default([]),
  token: sensitive(headerText.optional()),
  tokenFile: z.string().optional(),
  role: z.string().optional(),
  kubernetesAuthMountPath: z
    .string()
    .refine((text) => /^\/?(\w[\w.-]*\/)*\w[\w.-]*\/?$/.test(text), 'must be a mount path, such as managed/kubernetes')
    .default('managed/kubernetes'),
  jwtPath: z.string().default('/var/run/secrets/kubernetes.io/serviceaccount/token'),
  operatorHandle: z.string().default(''),
  heistHandle: z.string().default(''),
  unmountStaleWithKeys: z.boolean().default(false),
});

export type Settings = z.infer<typeof settingsSchema>;

export const flags: Readonly<Record<keyof Settings, Flag>> = {
  address: { flag: 'vault-address', env: ['VAULT_ADDR', 'VAULT_ADDRESS'], description: "Vault's URL" },
  namespace: { flag: 'vault-namespace', env: ['VAULT_NAMESPACE'], description: 'Vault Enterprise namespace' },
  caCerts: {
    flag: 'vault-ca-cert',
    env: ['VAULT_CACERT', 'VAULT_CA_CERTS'],
    takes: 'list',
    description: "PEM files of the authorities that signed Vault's certificate",
  },
  token: { env: ['VAULT_TOKEN'], description: 'Vault token, used as given' },
  tokenFile: { flag: 'vault-token-file', description: 'file with a Vault token, read again when Vault refuses it' },
  role: { flag: 'vault-role', env: ['VAULT_ROLE'], description: 'role for Kubernetes auth, used without a token' },
  kubernetesAuthMountPath: {
    flag: 'vault-kubernetes-auth-mount-path',
    env: ['VAULT_KUBERNETES_AUTH_MOUNT_PATH'],
    description: 'where Kubernetes auth is mounted (default: managed/kubernetes)',
  },
  jwtPath: {
    flag: 'vault-jwt-path',
    env: ['VAULT_JWT_PATH'],
    description: "service account token for Kubernetes auth (default: the pod's)",
  },
  operatorHandle: {
    flag: 'vault-operator-handle',
    env: ['OPERATOR_HANDLE_ANNOTATION'],
    description: 'manage only Vault objects whose youniqx.com/operatorHandle annotation has this value',
  },
  heistHandle: {
    flag: 'vault-heist-handle',
    description: 'for hand-back: the value of youniqx.com/operatorHandle that heist handles (default: none)',
  },
  unmountStaleWithKeys: {
    flag: 'vault-unmount-stale-with-keys',
    takes: 'switch',
    description: 'unmount the engine of an object that vanished unfinalized even if it holds keys, which destroys them',
  },
};
