import { KeyObject, webcrypto } from 'node:crypto';
import { createRequire } from 'node:module';
import type * as X509 from '@peculiar/x509';

const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** For the front alone: its key never leaves this process, and only the commands that it serves trust it. */
export async function loopbackCertificate(): Promise<{ key: string; cert: string }> {
  // Most runs never need it. An import() could be cut off by a Ctrl-C that reaches the TypeScript compiler.
  const x509 = createRequire(import.meta.url)('@peculiar/x509') as typeof X509;
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const cert = await x509.X509CertificateGenerator.createSelfSigned({
    name: 'CN=reverify',
    notBefore: new Date('2000-01-01'),
    notAfter: new Date('2200-01-01'),
    keys,
    signingAlgorithm: algorithm,
    extensions: [new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }])],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { key, cert: cert.toString('pem') };
}
