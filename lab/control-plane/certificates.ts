import { KeyObject, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import type { Credentials } from '../api/client.ts';

export interface Authority {
  /** A client certificate for a subject such as `O=group, CN=user`; with addresses, a serving one. */
  issue(subject: string, serves?: x509.JsonGeneralNames): Promise<Credentials>;
}

const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const dayMs = 86_400_000;

function newKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
}

function toPem(key: webcrypto.CryptoKey): string {
  return KeyObject.from(key).export({ type: 'sec1', format: 'pem' }).toString();
}

export async function newSigningKey(): Promise<string> {
  return toPem((await newKeys()).privateKey);
}

export async function newAuthority(name: string): Promise<Authority> {
  const validity = { notBefore: new Date(Date.now() - dayMs), notAfter: new Date(Date.now() + 365 * dayMs) };
  const keys = await newKeys();
  const ca = await x509.X509CertificateGenerator.createSelfSigned({
    ...validity,
    name: `CN=${name}`,
    keys,
    signingAlgorithm: algorithm,
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });
  return {
    async issue(subject, serves) {
      const { publicKey, privateKey } = await newKeys();
      const usage = serves ? x509.ExtendedKeyUsage.serverAuth : x509.ExtendedKeyUsage.clientAuth;
      const cert = await x509.X509CertificateGenerator.create({
        ...validity,
        subject,
        issuer: ca.subject,
        publicKey,
        signingKey: keys.privateKey,
        signingAlgorithm: algorithm,
        extensions: [
          new x509.ExtendedKeyUsageExtension([usage]),
          ...(serves ? [new x509.SubjectAlternativeNameExtension(serves)] : []),
        ],
      });
      return { ca: `${ca.toString('pem')}\n`, cert: `${cert.toString('pem')}\n`, key: toPem(privateKey) };
    },
  };
}
