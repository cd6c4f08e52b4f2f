import { describe, expect, test } from 'vitest';
import { redact } from '../../../src/runtime/redact.ts';

describe('redaction', () => {
  test('hides a credential in the spellings that get echoed', () => {
    const secret = 'p@ss "w/rd" 1';
    const text = [secret, JSON.stringify(secret), encodeURIComponent(secret), btoa(secret)].join(' | ');
    expect(redact(text, [`${secret}\n`])).toBe('[hidden] | "[hidden]" | [hidden] | [hidden]');
  });

  test('hides a short one only where it stands alone', () => {
    expect(redact('user:a.b@host, a-b and la.bel', ['a.b', ''])).toBe('user:[hidden]@host, a-b and la.bel');
  });
});
