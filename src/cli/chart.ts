import { Command, Option } from 'commander';
import type { formats } from '../diagrams/formats.ts';
import { type Cli, Exit } from './command.ts';

type FormatName = keyof typeof formats;

const FORMATS: readonly FormatName[] = ['stately', 'mermaid', 'json', 'svg'];

export function chartCommand(cli: Cli): Command {
  return new Command('chart')
    .description('print a statechart')
    .argument('[NAME]', 'which chart (default: list them)')
    .addOption(
      new Option('--format <format>', "stately is code to paste into Stately's editor")
        .choices(FORMATS)
        .default('stately'),
    )
    .action(async (name: string | undefined, { format }: { format: FormatName }) => {
      const [{ chartsOf }, { formats }] = await Promise.all([
        import('../diagrams/catalogue.ts'),
        import('../diagrams/formats.ts'),
      ]);
      const charts = chartsOf(cli.kinds);
      const names = [...charts.keys()];
      if (name === undefined) return void cli.stdout.write(`${names.join('\n')}\n`);
      const chart = charts.get(name);
      if (!chart) throw Exit.usage(`There is no chart ${JSON.stringify(name)}. Choose one of: ${names.join(', ')}`);
      cli.stdout.write(await formats[format].render(chart));
    });
}
