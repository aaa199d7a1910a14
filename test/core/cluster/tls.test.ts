import { KeyObject, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import * as x509 from '@peculiar/x509';
import { expect } from 'chai';
import { Transport } from '../../../core/cluster/connection/transport.ts';
import { scratch } from '../../support/cli.ts';

const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const dayMs = 86_400_000;

/** With `serves`, a server's certificate; without, an authority's. */
async function issue(name: string, signer?: any, serves?: string, daysLeft = 1) {
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const certificate = await x509.X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: `CN=${signer?.name ?? name}`,
    notBefore: new Date(Date.now() - 2 * dayMs),
    notAfter: new Date(Date.now() + daysLeft * dayMs),
    publicKey: keys.publicKey,
    signingKey: (signer?.keys ?? keys).privateKey,
    signingAlgorithm: algorithm,
    extensions: serves
      ? [new x509.SubjectAlternativeNameExtension([{ type: net.isIP(serves) ? 'ip' : 'dns', value: serves }])]
      : [new x509.BasicConstraintsExtension(true, undefined, true)],
  });
  const pem = `${certificate.toString('pem')}\n`;
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { name, keys, pem, key, chain: pem + (signer?.chain ?? '') };
}

function saved(content: string | Buffer) {
  const path = join(scratch(), 'file');
  writeFileSync(path, content);
  return path;
}

describe('TLS', () => {
  const servers: net.Server[] = [];
  const proxies: Record<string, string> = {};
  let root, issuing, api;
  let tunnels = 0;

  async function listen(server: net.Server) {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as any).port}`;
  }

  function tunnel(client, port: number, greeting: string | Buffer) {
    tunnels++;
    const upstream = net.connect(port, '127.0.0.1', () => {
      client.write(greeting);
      client.pipe(upstream).pipe(client);
    });
    for (const socket of [client, upstream]) socket.on('error', () => [client, upstream].map((end) => end.destroy()));
  }

  /** A transport to a new server, which shows this certificate and answers with what it saw. */
  async function transportTo(served, anchor, cluster = {}, user = {}) {
    const address = await listen(
      https.createServer(
        { key: served.key, cert: served.chain, requestCert: true, rejectUnauthorized: false },
        (request, response) => {
          const { headers, socket } = request as any;
          response.end(
            JSON.stringify({ headers, port: socket.remotePort, client: socket.getPeerCertificate().subject?.CN }),
          );
        },
      ),
    );
    const server = `https://${address}`;
    const trust = anchor && { 'certificate-authority-data': btoa(anchor.pem) };
    const transport = new Transport({ cluster: { server, ...trust, ...cluster }, user, origin: 'the test' }, 5000);
    const request = { method: 'GET', url: '/', headers: {}, body: Buffer.alloc(0), isRepeatable: true };
    const get = async (): Promise<any> => json((await transport.send(request, AbortSignal.timeout(20_000))).response);
    return { get };
  }

  async function outcome(...args: Parameters<typeof transportTo>) {
    return (await transportTo(...args)).get().then(
      () => 'connects',
      (error) => error.code ?? error.message,
    );
  }

  before(async () => {
    root = await issue('root');
    issuing = await issue('issuing', root);
    api = await issue('api', issuing, '127.0.0.1');
    const connect = http
      .createServer()
      .on('connect', (request, client) => tunnel(client, Number(request.url.split(':')[1]), 'HTTP/1.1 200 OK\r\n\r\n'));
    const socks = net.createServer((client) =>
      client.once('data', () => {
        client.write(Buffer.from([5, 0]));
        client.once('data', (asked) =>
          tunnel(client, asked.readUInt16BE(asked.length - 2), Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0])),
        );
      }),
    );
    proxies.http = `http://${await listen(connect)}`;
    proxies.socks5 = `socks5://${await listen(socks)}`;
  });
  after(() => servers.forEach((server) => server.close()));

  for (const route of ['no', 'http', 'socks5']) {
    describe(`through ${route} proxy`, () => {
      const routed = (served, anchor, more = {}) => outcome(served, anchor, { 'proxy-url': proxies[route], ...more });

      it("trusts a root, an intermediate or the server's own certificate", async () => {
        tunnels = 0;
        for (const anchor of [root, issuing, api])
          for (const chain of [api.chain, api.pem + issuing.pem])
            expect(await routed({ ...api, chain }, anchor), anchor.name).to.equal('connects');
        expect(tunnels).to.equal(route === 'no' ? 0 : 6);
      });

      it('refuses a stranger, a sibling and a certificate that a server signed', async () => {
        const untrusted = 'SELF_SIGNED_CERT_IN_CHAIN';
        expect(await routed(api, await issue('stranger'))).to.equal(untrusted);
        expect(await routed(api, await issue('sibling', issuing, '127.0.0.1'))).to.equal(untrusted);
        expect(await routed(await issue('forged', api, '127.0.0.1'), api)).to.match(/INVALID_(CA|PURPOSE)/);
        expect(await routed(api, undefined)).to.equal(untrusted);
        expect(await routed(api, undefined, { 'insecure-skip-tls-verify': true })).to.equal('connects');
      });

      it('still checks the name and the expiry', async () => {
        const other = await issue('other', issuing, 'localhost');
        const expired = await issue('expired', issuing, '127.0.0.1', -1);
        for (const anchor of [issuing, other])
          expect(await routed(other, anchor)).to.equal('ERR_TLS_CERT_ALTNAME_INVALID');
        for (const anchor of [issuing, expired]) expect(await routed(expired, anchor)).to.equal('CERT_HAS_EXPIRED');
        const lapsed = await issue('lapsed', root, undefined, -1);
        expect(await routed(await issue('api', lapsed, '127.0.0.1'), lapsed)).to.equal('CERT_HAS_EXPIRED');
      });

      it('takes a name or an address from tls-server-name', async () => {
        for (const name of ['api.example.test', '192.0.2.7']) {
          const named = { 'tls-server-name': name };
          expect(await routed(await issue('named', issuing, name), issuing, named)).to.equal('connects');
          expect(await routed(api, issuing, named)).to.equal('ERR_TLS_CERT_ALTNAME_INVALID');
        }
      });
    });
  }

  it("trusts the machine's authorities only when the kubeconfig names none", async () => {
    const before = process.env.SSL_CERT_FILE;
    process.env.SSL_CERT_FILE = saved(root.pem);
    try {
      expect(await outcome(api, undefined)).to.equal('connects');
      expect(await outcome(api, await issue('stranger'))).to.equal('SELF_SIGNED_CERT_IN_CHAIN');
    } finally {
      if (before === undefined) delete process.env.SSL_CERT_FILE;
      else process.env.SSL_CERT_FILE = before;
    }
  });

  it('says when the certificate authority is damaged', async () => {
    for (const pem of ['text', root.pem.slice(0, 200)])
      expect(await outcome(api, { pem })).to.include('not a certificate in PEM');
  });

  it('keeps its connection, and its token while the token file is empty', async () => {
    const tokenFile = saved('made-up-token\n');
    const { get } = await transportTo(api, issuing, {}, { tokenFile });
    const first = await get();
    writeFileSync(tokenFile, '');
    expect(await get()).to.deep.equal(first);
    expect(first.headers.authorization).to.equal('Bearer made-up-token');
  });

  it('gives a raw request all that it needs', async () => {
    const client = await issue('someone', root, 'someone.test');
    const user = {
      token: 'made-up-token',
      as: 'other',
      'client-certificate': saved(client.pem),
      'client-key': saved(client.key),
    };
    const { get } = await transportTo(api, undefined, { 'certificate-authority': saved(issuing.pem) }, user);
    const seen = await get();
    expect(seen.client).to.equal('someone');
    expect(seen.headers).to.include({ authorization: 'Bearer made-up-token', 'impersonate-user': 'other' });
  });

  it('reads no certificate, key or token without a limit', async () => {
    const tooLarge = /Cannot read the .* \/dev\/zero: it is larger than \d+ MiB/;
    expect(await outcome(api, undefined, { 'certificate-authority': '/dev/zero' })).to.match(tooLarge);
    for (const key of ['client-certificate', 'client-key', 'tokenFile'])
      expect(await outcome(api, root, {}, { [key]: '/dev/zero' }), key).to.match(tooLarge);
  });
});
