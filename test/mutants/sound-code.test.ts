import { vaultTransitKey } from '../../src/providers/vault/index.ts';
import { describeLifecycle } from '../../src/testing/index.ts';
import { keyFixture } from '../cluster/testing/vault-fixtures.ts';
import { widget, widgetFixture } from '../cluster/testing/widgets.ts';

// The suites that catch the mutants must pass the sound code. These are the parts that `npm test` only samples.
describeLifecycle(vaultTransitKey, { ...keyFixture, depth: ['world', 'failure', 'doubt', 'watch'] });
describeLifecycle(widget, { ...widgetFixture, depth: ['world', 'company', 'crash', 'failure', 'watch'] });
