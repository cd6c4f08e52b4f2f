import { describePolicyContract } from '../support/pulsar/contract-policies.ts';
import { describeResourceContract } from '../support/pulsar/contract-resources.ts';
import { realBrokers } from '../support/pulsar/real-brokers.ts';

const brokers = realBrokers();

describeResourceContract(brokers);
describePolicyContract(brokers);
