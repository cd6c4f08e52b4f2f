import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../src/kubernetes/errors.ts';
import type { SandboxReady } from '../../src/sandbox/events.ts';
import { describeReady, fileFlags, STATUS, type Suggestion } from '../../src/sandbox/report.ts';
import { shellWord } from '../../src/sandbox/shell.ts';
import type { Inventory } from '../../src/sandbox/stand-ins/stand-in.ts';
import { type Edit, EDITS } from './edits.ts';
import { differences, fieldOf, readInventory } from './inventories.ts';
import { type Kubectl, kubectlFor } from './kubectl.ts';
import { spawnSandbox } from './sandbox-process.ts';

export interface DemoOptions {
  readonly once: boolean;
  readonly providers: readonly string[];
  readonly examples: string;
  /** In milliseconds. */
  readonly timeout?: number;
}

/** One provider's part in the demo. */
interface Act {
  readonly provider: string;
  readonly edit: Edit;
  /** What it held before the examples were applied. */
  readonly initial: Inventory;
  look(): Promise<Inventory>;
}

interface Stage {
  readonly kubectl: Kubectl;
  /** kubectl's flags for the examples. */
  readonly files: readonly string[];
  readonly acts: readonly Act[];
}

const DEFAULT_TIMEOUT_MS = 180_000;
/** Each step has its own deadline, so kubectl needs none. A negative timeout is its longest. */
const UNTIL_READY = ['wait', '--for=condition=Ready', '--timeout=-1s'];
const COLUMNS =
  'KIND:.kind,NAME:.metadata.name,PHASE:.status.phase,READY:.status.conditions[?(@.type=="Ready")].status';

const DRIFT: Suggestion = [
  'vault policy delete managed.transit.key.sign.default.receipts',
  'break something in Vault, and watch it come back at the next resync',
];

const patchArgs = ({ object, spec }: Edit): string[] => [
  'patch',
  object,
  '--type=merge',
  '-p',
  JSON.stringify({ spec }),
];

/** Resolves when all went well. An abort is a failure, except while the demo waits to be played with. */
export async function runDemo(options: DemoOptions, interrupted: AbortSignal): Promise<void> {
  const folders = options.providers.map((provider) => resolve(options.examples, provider));
  const missing = folders.find((folder) => !existsSync(folder));
  if (missing) throw new Error(`There is no folder ${missing}`);

  const sandbox = spawnSandbox(options.providers);
  interrupted.addEventListener('abort', () => void sandbox.stop());
  try {
    const ready = await sandbox.ready;
    const stage = await setStage(ready, folders);
    const { timeout = DEFAULT_TIMEOUT_MS } = options;
    const ended = AbortSignal.any([interrupted, sandbox.gone]);
    const step = async (title: string, act: (stage: Stage, signal: AbortSignal) => Promise<void>): Promise<void> => {
      console.log(`\n== ${title}`);
      const deadline = AbortSignal.timeout(timeout);
      try {
        await act(stage, AbortSignal.any([ended, deadline]));
      } catch (error) {
        ended.throwIfAborted();
        if (deadline.aborted) console.error(await describeObjects(stage, ended));
        throw new Error(`${title}: ${deadline.aborted ? `not done after ${timeout / 1000} s` : messageOf(error)}`);
      }
    };

    await step('Apply the examples', applyExamples);
    if (options.once) {
      await step('Edit one object of each provider', editExamples);
      await step('Delete the examples', deleteExamples);
      await step('Check that the providers are empty again', checkEmpty);
      console.log('\nThe demo passed.');
      return;
    }
    console.log(describeReady(ready, suggestions(stage, folders)));
    if (!ended.aborted) await once(ended, 'abort');
    if (!interrupted.aborted) sandbox.gone.throwIfAborted();
  } finally {
    await sandbox.stop();
  }
}

async function setStage(ready: SandboxReady, folders: readonly string[]): Promise<Stage> {
  const acts: Act[] = [];
  for (const [provider, { inventory }] of Object.entries(ready.providers)) {
    const edit = EDITS[provider];
    if (!edit) throw new Error(`The demo has no edit for ${provider}`);
    const look = (): Promise<Inventory> => readInventory(inventory);
    acts.push({ provider, edit, look, initial: await look() });
  }
  return { kubectl: kubectlFor(ready), files: folders.flatMap((folder) => ['-f', relative('', folder) || '.']), acts };
}

async function applyExamples(stage: Stage, signal: AbortSignal): Promise<void> {
  const { kubectl, files, acts } = stage;
  const applied = await kubectl.show(['apply', ...files], signal);
  // Built-in kinds, such as Secrets, have no group in their name and no Ready condition.
  const objects = [...applied.matchAll(/^([^\s/]+\.[^\s/]+\/\S+) created$/gm)].flatMap((match) => match.slice(1));
  await kubectl.run([...UNTIL_READY, ...objects], signal);
  console.log(`\n${await describeObjects(stage, signal)}`);
  for (const act of acts) {
    const made = differences(act.initial, await act.look());
    if (made.length === 0) throw new Error(`its objects are Ready, yet ${act.provider} holds nothing new`);
    console.log(`${act.provider} holds ${made.length} new resources`);
  }
}

async function editExamples({ kubectl, acts }: Stage, signal: AbortSignal): Promise<void> {
  const stored = async (act: Act): Promise<unknown> => fieldOf(await act.look(), act.edit.resource, act.edit.field);
  for (const act of acts) {
    const { object, resource, field, value } = act.edit;
    const before = await stored(act);
    if (isDeepStrictEqual(before, value)) throw new Error(`the edit of ${object} would change nothing`);
    await kubectl.show(patchArgs(act.edit), signal);
    await kubectl.run([...UNTIL_READY, object], signal);
    const after = await stored(act);
    const outcome = `${act.provider} has ${resource} with ${field} ${JSON.stringify(after)}`;
    if (!isDeepStrictEqual(after, value)) throw new Error(`${object} is Ready, yet ${outcome}`);
    console.log(`${outcome}, which was ${JSON.stringify(before)}`);
  }
}

async function deleteExamples({ kubectl, files }: Stage, signal: AbortSignal): Promise<void> {
  await kubectl.show(['delete', ...files], signal);
}

async function checkEmpty({ acts }: Stage): Promise<void> {
  const problems: string[] = [];
  for (const act of acts) {
    const left = differences(act.initial, await act.look());
    if (left.length > 0) problems.push(`${act.provider} is not as it was at the start: ${left.join(', ')}`);
    else console.log(`${act.provider} is as it was at the start`);
  }
  if (problems.length > 0) throw new Error(problems.join('\n'));
}

function describeObjects({ kubectl, files }: Stage, signal: AbortSignal): Promise<string> {
  return kubectl.run(['get', ...files, '--ignore-not-found', '-o', `custom-columns=${COLUMNS}`], signal);
}

function suggestions({ acts }: Stage, folders: readonly string[]): Suggestion[] {
  return [
    STATUS,
    ...acts
      .slice(0, 1)
      .map(({ edit }): Suggestion => [
        `kubectl ${patchArgs(edit).map(shellWord).join(' ')}`,
        'edit one, and watch here',
      ]),
    ...(acts.some(({ provider }) => provider === 'vault') ? [DRIFT] : []),
    [`kubectl delete ${fileFlags(folders)}`, 'delete them all'],
  ];
}
