import { describePolicyContract } from '../../../support/pulsar/contract-policies.ts';
import { describeResourceContract } from '../../../support/pulsar/contract-resources.ts';
import { simulatedBrokers } from '../../../support/pulsar/simulated-brokers.ts';

const brokers = await simulatedBrokers();

describeResourceContract(brokers);
describePolicyContract(brokers);
