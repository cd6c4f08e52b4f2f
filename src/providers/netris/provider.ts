import { z } from 'zod';
import { defineProvider, Failure, type Host, sensitive } from '../../index.ts';
import { Catalog } from './api/catalog.ts';
import { Login } from './api/login.ts';

/** The VPC that Netris takes when a call names none. */
export const defaultVpcId = 1;

const settingsSchema = z.object({
  host: z.string().default(''),
  login: z.string().default(''),
  password: sensitive(z.string().default('')),
  insecure: z.union([z.boolean(), z.stringbool()]).default(false),
  vpcId: z.coerce.number().int().positive().default(defaultVpcId),
});
export type Settings = z.infer<typeof settingsSchema>;

/** The Netris controller that the operator is set up for. */
export interface Netris {
  readonly url: string;
  readonly vpcId: number;
  readonly login: Login;
  readonly catalog: Catalog;
  readonly conceal: (credential: string) => void;
}

/** Throws what to set, while the settings name no controller. The other providers go on meanwhile. */
export type Session = () => Netris;

function problemWith({ host, login, password }: Settings): string | undefined {
  const variables = { CONTROLLER_HOST: host, CONTROLLER_LOGIN: login, CONTROLLER_PASSWORD: password };
  const unset = Object.entries(variables).flatMap(([name, value]) => (value === '' ? [name] : []));
  if (unset.length > 0) return `Set ${unset.join(', ')} in the operator's environment`;
  const url = URL.canParse(host) ? new URL(host) : undefined;
  const isBase = url && /^https?:$/.test(url.protocol) && url.username + url.password + url.search + url.hash === '';
  return isBase
    ? undefined
    : 'Set CONTROLLER_HOST to a base URL such as https://netris.example.com, without credentials or a query';
}

function open(host: Host<Settings>): Session {
  const { settings, conceal } = host;
  const problem = problemWith(settings);
  if (problem !== undefined) {
    return () => {
      throw Failure.stall(`Netris is not configured. ${problem}, and restart it.`, { reason: 'NotConfigured' });
    };
  }
  const { origin, pathname } = new URL(settings.host);
  const url = origin + pathname.replace(/\/+$/, '');
  const login = new Login({ ...settings, url }, host);
  const netris = { url, vpcId: settings.vpcId, login, catalog: new Catalog(login, settings.vpcId, host), conceal };
  return () => netris;
}

export const netrisProvider = defineProvider({
  name: 'netris',
  settings: settingsSchema,
  flags: {
    host: { flag: 'netris-host', env: ['CONTROLLER_HOST'], description: 'base URL of the Netris controller' },
    login: { flag: 'netris-login', env: ['CONTROLLER_LOGIN'], description: 'Netris user name' },
    password: { env: ['CONTROLLER_PASSWORD'], description: 'password of the Netris user' },
    insecure: {
      flag: 'netris-insecure',
      env: ['CONTROLLER_INSECURE'],
      takes: 'switch',
      description: "do not verify the Netris controller's certificate",
    },
    vpcId: {
      flag: 'netris-vpc-id',
      env: ['NOPERATOR_VPC_ID'],
      description: 'id of the Netris VPC that allocations and subnets are in (default: 1)',
    },
  },
  adoption: 'explicit',
  limits: { concurrency: 8 },
  open,
});
