import { describeLifecycle, describeRandomRuns } from '../../../src/testing/index.ts';
import { widget, widgetFixture } from './widgets.ts';

describeLifecycle(widget, widgetFixture);
describeRandomRuns(widget, widgetFixture);
