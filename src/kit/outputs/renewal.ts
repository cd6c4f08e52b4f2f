import { X509Certificate } from 'node:crypto';

/** When to replace something that is valid between two dates: by default, after two thirds of its life. */
export function renewalDate(notBefore: Date, notAfter: Date, fraction: number = 2 / 3): Date {
  return new Date(notBefore.getTime() + (notAfter.getTime() - notBefore.getTime()) * fraction);
}

/** The renewal date of the first certificate in PEM text. Text that holds none is due at once. */
export function certificateRenewalDate(pem: string | undefined, fraction?: number): Date {
  try {
    const { validFrom, validTo } = new X509Certificate(pem ?? '');
    return renewalDate(new Date(validFrom), new Date(validTo), fraction);
  } catch {
    return new Date(0);
  }
}

/** For `recheckMs`: the time until just after a date, so that a timer that fires early does not miss it. */
export function untilDue(date: Date | undefined, now: number = Date.now()): number | undefined {
  return date && Math.max(0, date.getTime() - now) + 50;
}
