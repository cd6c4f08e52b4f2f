import { X509Certificate } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { certificateRenewalDate } from '../../../src/kit/index.ts';
import { createScratchFolder } from '../../../src/local-servers/index.ts';
import { makeCertificateChain } from '../../support/certificate-chain.ts';

test('a certificate that lasts 48 hours is renewed after 32, and text that is no certificate at once', async () => {
  const folder = await createScratchFolder('renewal');
  onTestFinished(() => folder.remove());
  const { cert } = makeCertificateChain(folder.path).server;
  const hoursUntil = (date) => (date - Date.parse(new X509Certificate(cert).validFrom)) / 3_600_000;
  expect([certificateRenewalDate(cert), certificateRenewalDate(cert, 0.5)].map(hoursUntil)).toEqual([32, 24]);
  expect(certificateRenewalDate('edited by someone').getTime()).toBeLessThan(Date.now());
});
