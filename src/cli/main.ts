#!/usr/bin/env node
import manifest from '../../package.json' with { type: 'json' };
import { builtInKinds } from '../providers/index.ts';
import { runCli } from './program.ts';
import { sandboxCommand } from './sandbox.ts';

await runCli({
  name: 'stateward',
  version: manifest.version,
  description: 'Keeps Vault, Pulsar, Atlas and Netris resources equal to their custom resources',
  kinds: builtInKinds,
  extraCommands: [sandboxCommand],
});
