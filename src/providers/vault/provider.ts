import { defineProvider } from '../../api/index.ts';
import { openSession } from './api/client.ts';
import { flags, settingsSchema } from './settings.ts';

export const vault = defineProvider({
  name: 'vault',
  settings: settingsSchema,
  flags,
  adoption: 'existing',
  operatorCredentials: { description: "the operator's Vault login", use: 'always' },
  open: openSession,
});
