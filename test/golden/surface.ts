import { readdirSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { createScratchFolder, startChild } from '../../src/local-servers/index.ts';
import { packageFile } from '../../src/package-files.ts';
import { controller, site } from '../../src/providers/netris/index.ts';
import { startNetrisSimulator } from '../../src/sandbox/simulators/netris/index.ts';
import { type TestNamespace, until } from '../../src/testing/index.ts';
import { controllerSpec, siteSpec } from '../support/netris/stage.ts';

const ROUTES = ['/healthz', '/readyz', '/metrics'];
const DASHBOARD_ROUTES = ['/', '/api/view', '/chart.svg?name=lifecycle', '/chart.css', '/style.css', '/app.js'];
const VARIABLE = /\b(STATEWARD_(?!SOME_FLAG)\w+|KUBECONFIG|KUBEBUILDER_ASSETS)\b/g;
const DASHBOARD_TOKEN = 'example-token';

/** Runs the command line of a checkout in this process, and notes the environment names that it asks for. */
async function commandLineOf(checkout: string) {
  const load = (file: string) => import(resolve(checkout, 'src', file));
  const [{ execute }, { sandboxCommand }, { builtInKinds }] = await Promise.all(
    ['cli/program.ts', 'cli/sandbox.ts', 'providers/index.ts'].map(load),
  );
  const variables = new Set<string>();
  async function run(args: string[], given: object = {}, extra: (() => Command)[] = []) {
    const env = new Proxy(given, { get: (values, name) => (variables.add(String(name)), values[name]) });
    const printed = { stdout: '', stderr: '' };
    const stream = (name: string) => ({ isTTY: true, write: (text: string) => (printed[name] += text) });
    const program = { name: 'stateward', version: '0', kinds: builtInKinds, extraCommands: [sandboxCommand, ...extra] };
    await execute(program, args, { env, stdout: stream('stdout'), stderr: stream('stderr') });
    return printed;
  }
  return { run, variables, kinds: builtInKinds.map(({ type }) => `${type.group}/${type.version} ${type.kind}`) };
}

/** Each command, argument and flag, hidden ones included. A further command reaches the others through its parent. */
async function flagsOf({ run }): Promise<string[]> {
  const sibling = new Command('sibling');
  await run(['--version'], {}, [() => sibling]);
  const commands = sibling.parent!.commands.filter((command) => command !== sibling);
  for (const command of commands) {
    // Without its action, a command still reads the variable of each flag.
    command.action(() => {});
    const required = command.registeredArguments.filter((argument) => argument.required).map(() => 'x');
    await sibling.parent!.parseAsync([command.name(), ...required], { from: 'user' });
  }
  return commands.flatMap((command) =>
    [
      '',
      ...command.registeredArguments.map((_argument, index) => ` argument ${index + 1}`),
      ...command.options.flatMap(({ short, long, required, optional, argChoices = [] }) => [
        ...[short, long].flatMap((name) => (name ? ` ${name}${required || optional ? ' VALUE' : ''}` : [])),
        ...(optional ? [` ${long}`] : []),
        ...argChoices.map((choice) => ` ${long} ${choice}`),
      ]),
    ].map((usage) => command.name() + usage),
  );
}

/** The variables that the test kit and the server installer read straight from the process. */
function variablesInSource(checkout: string): string[] {
  return readdirSync(join(checkout, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => readFileSync(join(checkout, 'src', file), 'utf8').match(VARIABLE) ?? []);
}

/** Every path in a JSON value, with the type at its end, such as `objects[].ready: boolean`. */
function keysIn(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => keysIn(item, `${path}[]`))];
  if (typeof value !== 'object' || value === null) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, item]) => keysIn(item, `${path}.${key}`));
}

/** Node's own metrics are left out, because they differ between its versions. */
function metricsIn(text: string): string[] {
  const types = text.match(/(?<=^# TYPE )(stateward_|process_(cpu|resident)).*/gm) ?? [];
  const labels = [...text.matchAll(/^(stateward_\w+)\{(.*)\}/gm)].flatMap(([, name, list]) =>
    list.match(/\w+(?==")/g)!.map((label) => `${name}{${label}}`),
  );
  return [...types, ...labels];
}

/** Runs the operator as a process, with one object that becomes Ready and one that waits. */
async function servedBy(checkout: string, ns: TestNamespace, args: string[], env: object) {
  const listeners = ['health', 'metrics', 'dashboard'].map((name) => `--${name}-address=127.0.0.1:0`);
  const main = [packageFile('node_modules/tsx/dist/cli.mjs'), resolve(checkout, 'src/cli/main.ts')];
  const operator = startChild(process.execPath, [...main, 'run', ...args, ...listeners], {
    env: { ...env, STATEWARD_DASHBOARD_TOKEN: DASHBOARD_TOKEN },
  });
  const logged = (test: (line: any) => unknown) => {
    const lines = () => (operator.output().match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line));
    return until('a log line', () => lines().find(test), { timeoutMs: 90_000, explain: () => operator.output() });
  };
  try {
    const monitoring = `http://${(await logged(({ msg }) => msg.includes('/metrics'))).address}`;
    const dashboard = (await logged(({ url }) => url)).url;
    await ns.apply(site, 'west', siteSpec);
    await ns.apply(controller, 'ctl', { ...controllerSpec, site: 'nowhere' });
    await ns.untilReady(site, 'west');
    await ns.untilCondition(controller, 'ctl', { status: 'False', message: /nowhere/ });
    const line = await logged(({ name, state }) => name === 'west' && state === 'Idle');

    const get = (route: string) =>
      fetch(new URL(route, ROUTES.includes(route) ? monitoring : dashboard), {
        headers: { authorization: `Bearer ${DASHBOARD_TOKEN}` },
      });
    const view = await until('the dashboard to show the object between two passes', async () => {
      const found: any = await (await get(`/api/view?object=Controller/${ns.name}/ctl`)).json();
      return found.detail?.nextLookAt && found;
    });
    const routes: string[] = [];
    for (const route of [...ROUTES, ...DASHBOARD_ROUTES]) if ((await get(route)).ok) routes.push(route);
    return {
      routes,
      metrics: metricsIn(await (await get('/metrics')).text()),
      json: [...keysIn(line, 'log'), ...keysIn({ ...view, counts: Object.values(view.counts) }, 'view')],
    };
  } finally {
    await operator.terminate(30_000);
  }
}

/** What a checkout offers to scripts and monitoring, found by running it. The namespace needs the Netris CRDs. */
export async function surfaceOf(checkout: string, ns: TestNamespace, kubeconfig: string) {
  const [cli, sim, folder] = await Promise.all([
    commandLineOf(checkout),
    startNetrisSimulator(),
    createScratchFolder('surface'),
  ]);
  try {
    const args = ['--kubeconfig', kubeconfig, '--namespace', ns.name, '--confined', '--providers', 'netris'];
    const env = { CONTROLLER_HOST: sim.url, CONTROLLER_LOGIN: sim.login, CONTROLLER_PASSWORD: sim.password };
    const { routes, metrics, json } = await servedBy(checkout, ns, args, env);

    // With this, the plan has an output to show.
    await ns.edit(site.outputs!.type, (await ns.get(site, 'west')).metadata.uid, { imported: true });
    const manifest = join(folder.path, 'site.json');
    const edited = { metadata: { name: 'west' }, spec: { ...siteSpec, vmAsn: 1 } };
    await writeFile(manifest, JSON.stringify({ apiVersion: 'k8s.netris.ai/v1alpha1', kind: 'Site', ...edited }));
    for (const command of [['status'], ['plan'], ['plan', '-f', manifest]]) {
      const { stdout, stderr } = await cli.run([...command, ...args, '-o', 'json'], env);
      if (stdout === '') throw new Error(stderr);
      json.push(...keysIn(JSON.parse(stdout), command[0]));
    }
    // This reads the settings of every provider, and then ends on the unknown kind before anything is called.
    await cli.run(['run', '--kubeconfig', kubeconfig, '--inspect', 'NoSuchKind']);
    const flags = await flagsOf(cli);
    const environment = [...cli.variables];
    const otherEnvironment = variablesInSource(checkout).filter((name) => !cli.variables.has(name));
    const lists = Object.entries({ kinds: cli.kinds, flags, environment, otherEnvironment, routes, json, metrics });
    return Object.fromEntries(lists.map(([name, list]) => [name, [...new Set<string>(list)].toSorted()]));
  } finally {
    await Promise.all([sim.stop(), folder.remove()]);
  }
}
