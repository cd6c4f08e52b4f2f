import { afterAll, test } from 'vitest';
import { openCluster } from '../../../src/testing/index.ts';
import { inWorkshop, noTimers, TOKEN, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);

test('a difference is an update when a dependency woke the object, and drift on the next plain look', ({ expect }) =>
  inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
    async function announcedAfter(prompt) {
      await ns.until('rest', () => op.isAtRest('Widget', 'a'));
      const [logged, told] = [op.logs.length, op.activity.length];
      server.all[0].size = 9;
      await Promise.all([op.untilLooked('Widget', 'a'), prompt()]);
      expect(server.all[0].size).toBe(1);
      const reasons = op.logs.slice(logged).map((line) => JSON.parse(line).reason);
      return {
        reasons: reasons.filter((reason) => reason === 'Updated' || reason === 'DriftDetected'),
        drifts: op.activity.slice(told).filter(({ type }) => type === 'drift').length,
      };
    }
    await ready('a');

    const rotate = () => ns.secret('token', { token: TOKEN, rotated: 'yes' });
    expect(await announcedAfter(rotate)).toEqual({ reasons: ['Updated'], drifts: 0 });
    expect(await ns.untilEvent(widget, 'a', 'Updated')).toMatchObject({ type: 'Normal' });

    expect(await announcedAfter(() => ns.nudge(widget, 'a'))).toEqual({ reasons: ['DriftDetected'], drifts: 1 });
    expect(await ns.untilEvent(widget, 'a', 'DriftDetected')).toMatchObject({ type: 'Warning' });
  }));
