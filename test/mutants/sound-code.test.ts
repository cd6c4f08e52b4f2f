import { vaultTransitKey } from '../../src/providers/vault/index.ts';
import { describeLifecycle } from '../../src/testing/index.ts';
import { keyFixture } from '../cluster/testing/vault-fixtures.ts';
import { widget, widgetFixture } from '../cluster/testing/widgets.ts';

// The suites that catch the mutants must pass the sound code. These are the parts that `npm test` only samples.
describeLifecycle(vaultTransitKey, { ...keyFixture, depth: ['model', 'failure', 'stale-read', 'watch'] });
describeLifecycle(widget, { ...widgetFixture, depth: ['model', 'multi-object', 'crash', 'failure', 'watch'] });
