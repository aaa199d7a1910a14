import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { Cluster } from '../../../core/cluster/cluster.ts';
import { Api } from '../../../core/cluster/connection/api.ts';
import { resolveKubeconfig } from '../../../core/cluster/connection/kubeconfig.ts';
import { runOc } from '../../../core/cluster/connection/oc.ts';
import { ocFor } from '../../../core/cluster/oc/oc.ts';
import type { Lab } from '../../../lab/index.ts';
import { cleanEnv, scratch } from '../../support/cli.ts';
import { accessIn } from '../../support/front.ts';
import { oc } from '../../support/lab.ts';
import { inScope, clusterAt } from '../../support/scope.ts';

export function identitySuite(lab: Lab) {
  describe('identity on a real API server', () => {
    const tokens: Record<string, string> = {};
    const tunnels: string[] = [];
    let cluster: any;
    let proxyUrl: string;

    // It knows one name that no resolver knows, so only a request that came through it can succeed.
    const proxy = createServer().on('connect', (request, client) => {
      tunnels.push(request.url);
      const server = connect(Number(new URL(cluster.server).port), '127.0.0.1', () =>
        client.write('HTTP/1.1 200 OK\r\n\r\n'),
      );
      client
        .on('error', () => server.destroy())
        .pipe(server.on('error', () => client.destroy()))
        .pipe(client);
    });

    before(async () => {
      ({ cluster } = accessIn(lab.kubeconfig));
      for (const name of ['one', 'two']) {
        await oc(lab, ['create', 'serviceaccount', name, '-n', 'default']);
        tokens[name] = await oc(lab, ['create', 'token', name, '-n', 'default']);
      }
      await once(proxy.listen(0, '127.0.0.1'), 'listening');
      proxyUrl = `http://127.0.0.1:${(proxy.address() as any).port}`;
    });
    after(() => void proxy.close());

    function folderWith(files: Record<string, string | object>) {
      const folder = scratch();
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(
          join(folder, name),
          typeof content === 'string' ? content : stringify({ apiVersion: 'v1', kind: 'Config', ...content }),
          { mode: 0o700 },
        );
      }
      return folder;
    }
    const config = (user: object, clusterFields: object = cluster) => ({
      'current-context': 'c',
      contexts: [{ name: 'c', context: { cluster: 'k', user: 'u' } }],
      clusters: [{ name: 'k', cluster: clusterFields }],
      users: [{ name: 'u', user }],
    });

    /** Asks the server who is calling: plain oc in the user's environment, our client, oc as we run it, and a spec's oc. */
    async function expectAllAre(who: string, folder: string, files: string[], more = {}) {
      const env = cleanEnv({ KUBECONFIG: files.map((file) => join(folder, file)).join(':'), ...more });
      const whoami = ['auth', 'whoami', '-o', 'jsonpath={.status.userInfo.username}'];
      const theirs = (await execa(lab.oc, whoami, { env, extendEnv: false, stdin: 'ignore' })).stdout;
      const ours = await inScope({ oc: lab.oc }, async (scope) => {
        const { settings, signal } = scope;
        const connection = resolveKubeconfig({}, env);
        const api = new Api(connection, settings.deadlines);
        const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
        const ask = () =>
          api.json<any>({ method: 'POST', path: '/apis/authentication.k8s.io/v1/selfsubjectreviews', body });
        await ask();
        const { identity, ledger } = clusterAt(cluster.server, scope);
        const specOc = ocFor(new Cluster(api, identity, ledger));
        const printed = [await runOc(connection, whoami, signal), await specOc`${whoami}`].map(({ stdout }) => stdout);
        return [(await ask()).status.userInfo.username, ...printed];
      });
      expect([theirs, ...ours]).to.deep.equal(Array(4).fill(`system:serviceaccount:default:${who}`));
    }

    it('is that of the first file to name a context or user, with missing files passed over', async () => {
      const folder = folderWith({
        a: {
          users: [{ name: 'u', user: { token: tokens.one } }],
          contexts: [{ name: 'stale', context: { cluster: 'gone', user: 'gone' } }],
        },
        b: config({ token: tokens.two }),
        c: { ...config({ token: tokens.two }, { server: 'https://127.0.0.1:1' }), 'current-context': 'stale' },
      });
      await expectAllAre('one', folder, ['missing', 'a', '', 'b', 'c'].filter(Boolean));
    });

    it('follows relative paths and tokenFile from the file that names them', async () => {
      const files = {
        'sub/config': config(
          { tokenFile: '../token' },
          { server: cluster.server, 'certificate-authority': 'pki/ca.pem' },
        ),
      };
      await expectAllAre(
        'two',
        folderWith({
          ...files,
          token: `${tokens.two}\n`,
          'sub/pki/ca.pem': atob(cluster['certificate-authority-data']),
        }),
        ['sub/config'],
      );
    });

    it('comes from an exec plugin, which is told who asks and is not run for every request', async () => {
      const plugin = `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> "$(dirname "$0")/calls"\necho '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"'$TOKEN'"}}'`;
      const exec = {
        apiVersion: 'client.authentication.k8s.io/v1',
        command: './bin/plugin',
        args: null,
        env: [{ name: 'TOKEN', value: tokens.one }],
        interactiveMode: 'IfAvailable',
        provideClusterInfo: true,
      };
      const folder = folderWith({ config: config({ exec }), 'bin/plugin': plugin });
      await expectAllAre('one', folder, ['config']);
      const calls = readFileSync(join(folder, 'bin/calls'), 'utf8')
        .trim()
        .split(/\n+/)
        .map((line) => JSON.parse(line));
      expect(calls.map(({ spec }) => spec.cluster.server)).to.deep.equal(Array(3).fill(cluster.server));
    });

    it('is the impersonated one', async () => {
      await expectAllAre(
        'two',
        folderWith({ config: config({ ...accessIn(lab.kubeconfig).user, as: 'system:serviceaccount:default:two' }) }),
        ['config'],
      );
    });

    it('goes through proxy-url, and checks tls-server-name', async () => {
      const elsewhere = {
        ...cluster,
        server: 'https://tunnel.test:6443',
        'tls-server-name': 'api.lab.test',
        'proxy-url': proxyUrl,
      };
      await expectAllAre('one', folderWith({ config: config({ token: tokens.one }, elsewhere) }), ['config'], {
        NO_PROXY: '*',
      });
      expect(new Set(tunnels.splice(0))).to.deep.equal(new Set(['tunnel.test:6443']));
    });

    it('goes through HTTPS_PROXY, except to loopback', async () => {
      const env = { HTTPS_PROXY: proxyUrl, NO_PROXY: '.other.test,192.0.2.0/24' };
      await expectAllAre('one', folderWith({ config: config({ token: tokens.one }) }), ['config'], env);
      expect(tunnels).to.deep.equal([]);
      await expectAllAre(
        'one',
        folderWith({ config: config({ token: tokens.one }, { ...cluster, server: 'https://api.lab.test:6443' }) }),
        ['config'],
        env,
      );
      expect(new Set(tunnels.splice(0))).to.deep.equal(new Set(['api.lab.test:6443']));
    });
  });
}
