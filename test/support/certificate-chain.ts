import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Writes a root, an intermediate that it signed, and key pairs that the intermediate signed, as `<name>.crt` and
 * `<name>.key` in `folder`. The server's addresses are loopback or reserved for documentation.
 */
export function makeCertificateChain(folder: string) {
  const issue = (name: string, issuer: string | undefined, ...extensions: string[]) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', `${name}.key`];
    const signed = issuer ? ['-CA', `${issuer}.crt`, '-CAkey', `${issuer}.key`] : [];
    const more = extensions.flatMap((extension) => ['-addext', extension]);
    const args = ['req', '-x509', ...key, '-out', `${name}.crt`, '-days', '2', '-subj', `/CN=${name}`];
    execFileSync('openssl', [...args, ...signed, ...more], { cwd: folder, stdio: 'pipe' });
    const [certFile, keyFile] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
    return { cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8'), certFile, keyFile };
  };
  const leaf = 'basicConstraints=CA:FALSE';
  const names = 'subjectAltName=DNS:server.invalid,IP:127.0.0.1,IP:::1,IP:2001:db8::1';
  return {
    root: issue('root', undefined),
    otherRoot: issue('other-root', undefined),
    intermediate: issue('intermediate', 'root', 'basicConstraints=critical,CA:TRUE'),
    server: issue('server', 'intermediate', leaf, names),
    client: issue('client', 'intermediate', leaf),
  };
}
