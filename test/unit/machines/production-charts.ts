import { existsSync, readdirSync } from 'node:fs';
import { StateMachine } from 'xstate';

const machines = new URL('../../../machines/', import.meta.url);

/** Every chart that a file in machines/ exports, with the profile of the same file name if there is one. */
export async function productionCharts() {
  const files = readdirSync(machines, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  const charts = [];
  for (const file of files.toSorted()) {
    const exported = Object.values(await import(new URL(file, machines).href));
    const profileFile = new URL(`profiles/${file}`, import.meta.url);
    for (const machine of exported.filter((value) => value instanceof StateMachine)) {
      const profile = existsSync(profileFile) ? (await import(profileFile.href)).profile : {};
      charts.push({ file, machine, profile });
    }
  }
  return charts;
}
