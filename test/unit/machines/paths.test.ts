import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkChart } from '../../../src/testing/charts/check-chart.ts';
import { productionCharts } from './production-charts.ts';

const charts = await productionCharts();

test('the charts are found, and no profile has lost its chart', () => {
  const files = charts.map(({ file }) => file);
  expect(files).toEqual(expect.arrayContaining(['lifecycle.ts', 'supervisor.ts', 'informer.ts', 'leader.ts']));
  expect(files).toEqual(expect.arrayContaining(readdirSync(new URL('profiles', import.meta.url))));
});

test.for(charts)('$file keeps its rules on every path, and takes every transition', async (chart, { task }) => {
  const report = await checkChart(chart.machine, chart.profile);
  expect(report.transitions).toBeGreaterThan(0);
  expect(report.steps).toBeGreaterThan(0);
  Object.assign(task.meta, { chart: { name: chart.machine.id, rules: chart.profile.rules?.length ?? 0, ...report } });
});
