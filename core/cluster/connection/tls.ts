// Whom to trust, by Go's rules where they differ from Node's, so that a kubeconfig that works for oc works here.
import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext, rootCertificates, type ConnectionOptions } from 'node:tls';
import { keepSecret } from '../../scenario/redact.ts';
import { readTextFile } from '../../settings/text-file.ts';
import type { Connection } from './kubeconfig.ts';

export type Access = Pick<Connection, 'cluster' | 'user'>;

const pemLimitMiB = 16;
/** Of Debian, Fedora, SUSE, and Alpine or macOS. */
const systemBundles = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** In base64, as a kubeconfig's `-data` fields are. */
export function readPem(path: string, what = 'certificate'): string {
  return Buffer.from(readTextFile(path, what, pemLimitMiB)).toString('base64');
}

/** With the files' contents in place of their paths, which the client library would read without a limit. */
export function withPemInline(access: Access): Access {
  const { 'certificate-authority': authority, ...cluster } = access.cluster;
  const { 'client-certificate': certificate, 'client-key': key, ...user } = access.user;
  if (authority) cluster['certificate-authority-data'] = readPem(authority);
  if (certificate) user['client-certificate-data'] = readPem(certificate);
  if (key) user['client-key-data'] = readPem(key, 'key');
  keepSecret(user['client-key-data']);
  return { cluster, user };
}

export function trustOptions(cluster: Connection['cluster'], { ca, cert, key }: RequestOptions): ConnectionOptions {
  if (Buffer.isBuffer(ca)) requireCertificate(ca);
  const name = cluster['tls-server-name'] ?? new URL(cluster.server).hostname.replace(/^\[|\]$/g, '');
  return {
    // Any listed certificate is an anchor, be it an intermediate or the server's own. Node wants a root.
    secureContext: createSecureContext({ ca: ca ?? machineAuthorities(), cert, key, allowPartialTrustChain: true }),
    // An address may not be sent as a server name.
    servername: isIP(name) ? '' : name,
    // Through a SOCKS proxy, Node would take a server that has only an address for "localhost".
    checkServerIdentity: (_guessed, certificate) => checkServerIdentity(name, certificate),
  };
}

/** Node would ignore it, and blame the server's certificate. */
function requireCertificate(authority: Buffer): void {
  try {
    new X509Certificate(authority.toString());
  } catch (cause) {
    throw new Error('its certificate authority is not a certificate in PEM format.', { cause });
  }
}

/** For a kubeconfig that names no authority: the system's, which oc trusts, besides Node's own. */
function machineAuthorities(): string[] {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const bundles = [SSL_CERT_FILE || systemBundles.find((path) => existsSync(path)), NODE_EXTRA_CA_CERTS];
  return [
    ...rootCertificates,
    ...bundles.flatMap((path) => (path && existsSync(path) ? [readTextFile(path, 'CA bundle', pemLimitMiB)] : [])),
  ];
}
