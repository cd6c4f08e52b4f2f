import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes an authority, and key pairs that it signed, as `<name>.crt` and `<name>.key` in `folder`. */
export function makeCertificates(folder: string) {
  const issue = (name: string, commonName: string, ...more: string[]) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', `${name}.key`];
    const args = ['req', '-x509', ...key, '-out', `${name}.crt`, '-days', '2', '-subj', `/CN=${commonName}`, ...more];
    execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' });
    const read = (ending: string) => readFileSync(join(folder, `${name}.${ending}`), 'utf8');
    return { cert: read('crt'), key: read('key') };
  };
  const ca = issue('ca', 'authority').cert;
  const signed = ['-CA', 'ca.crt', '-CAkey', 'ca.key', '-addext', 'basicConstraints=CA:FALSE'];
  issue('client', 'admin', ...signed);
  return {
    server: { ca, ...issue('server', 'broker', ...signed, '-addext', 'subjectAltName=IP:127.0.0.1') },
    misnamed: { ca, ...issue('misnamed', 'broker', ...signed, '-addext', 'subjectAltName=DNS:another.invalid') },
  };
}
