import { describe } from 'vitest';
import { describePolicyContract } from '../support/pulsar/contract-policies.ts';
import { describeResourceContract } from '../support/pulsar/contract-resources.ts';
import { ON_A_REAL_BROKER, realBrokers } from '../support/pulsar/real-brokers.ts';

const brokers = realBrokers();

describe('the admin API of a real broker', ON_A_REAL_BROKER, () => {
  describeResourceContract(brokers);
  describePolicyContract(brokers);
});
