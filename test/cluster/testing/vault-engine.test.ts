import { vaultTransitEngine } from '../../../src/providers/vault/index.ts';
import { describeLifecycle } from '../../../src/testing/index.ts';
import { engineFixture } from './vault-fixtures.ts';

describeLifecycle(vaultTransitEngine, engineFixture);
