import { describeGuarantees } from '../../../support/vault/guarantees.ts';
import { openVaultBench } from '../../../support/vault/scenario.ts';
import { describeTakeover } from '../../../support/vault/takeover.ts';

const bench = await openVaultBench();

describeGuarantees(bench);
describeTakeover(bench);
