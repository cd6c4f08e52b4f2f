import { type Command, InvalidArgumentError } from 'commander';
import type { Logger } from 'pino';
import type { RunningServer } from '../dashboard/listen.ts';
import type { Address } from '../monitoring/address.ts';
import type { Operator } from '../runtime/activity.ts';
import type { Kind } from '../api/kind.ts';
import type { OperatorOptions } from '../runtime/options.ts';
import { type Cli, Exit } from './command.ts';
import { parseObjectChoice } from './object-choice.ts';
import { parseList } from './values.ts';

interface ViewFlags {
  readonly dashboardAddress?: Address | false;
  readonly inspect?: string[];
  readonly inspectPort?: number;
}

/** The dashboard and the inspector of the `run` command. The code of each is loaded only if its flag is given. */
export interface Views {
  readonly inspect: OperatorOptions['inspect'];
  readonly show: (operator: Operator) => Promise<void>;
  readonly stop: () => Promise<void>;
}

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port number.');
}

export function addInspectFlags(command: Command): void {
  command
    .option(
      '--inspect <KIND/NAME>',
      "show these objects' actors in Stately Inspector; the log gives the address",
      parseList,
    )
    .option('--inspect-port <port>', 'where the inspector is served, on loopback (default: a free one)', parsePort);
}

export async function openViews(command: Command, cli: Cli, kinds: readonly Kind[], log: Logger): Promise<Views> {
  const { dashboardAddress: address, inspect = [], inspectPort = 0 } = command.opts<ViewFlags>();
  const token = cli.env['STATEWARD_DASHBOARD_TOKEN']?.trim();
  if (address && !token && !(await import('../dashboard/access.ts')).isLoopback(address.host)) {
    throw Exit.usage('--dashboard-address is not a loopback address, so it needs a token in STATEWARD_DASHBOARD_TOKEN');
  }
  const choices = inspect.map((text) => parseObjectChoice(kinds, text));
  const relay =
    choices.length > 0
      ? await (await import('../dashboard/inspector-relay.ts')).startRelay(inspectPort, log)
      : undefined;
  let dashboard: RunningServer | undefined;
  return {
    inspect: relay && ((object) => (choices.some((isChosen) => isChosen(object)) ? relay.inspect : undefined)),
    async show(operator) {
      if (!address) return;
      const { startDashboard } = await import('../dashboard/server.ts');
      dashboard = await startDashboard({ operator, kinds, address, token, log });
    },
    async stop() {
      await Promise.all([relay?.stop(), dashboard?.stop()]);
    },
  };
}
