import { Command } from 'commander';
import type { Cli } from './command.ts';
import { addProviderChoice } from './providers.ts';

export async function printYaml(cli: Cli, objects: readonly object[]): Promise<void> {
  const { stringify } = await import('yaml');
  // kubectl reads YAML 1.1, in which an unquoted `on` or `no` is a boolean.
  const style = { version: '1.1', aliasDuplicateObjects: false, directives: false } as const;
  cli.stdout.write(objects.map((object) => `---\n${stringify(object, style)}`).join(''));
}

export function crdsCommand(cli: Cli): Command {
  const command = new Command('crds').description('print the CustomResourceDefinitions as YAML');
  const chosenKinds = addProviderChoice(command, cli);
  return command.action(async () => {
    const { crdsOf } = await import('../manifests/crd.ts');
    await printYaml(cli, crdsOf(chosenKinds()));
  });
}
