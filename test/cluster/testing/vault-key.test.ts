import { vaultTransitKey } from '../../../src/providers/vault/index.ts';
import { describeLifecycle, describeRandomRuns } from '../../../src/testing/index.ts';
import { keyFixture } from './vault-fixtures.ts';

describeLifecycle(vaultTransitKey, keyFixture);
describeRandomRuns(vaultTransitKey, keyFixture);
