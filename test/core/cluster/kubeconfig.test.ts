import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import {
  resolveKubeconfig,
  resolveUntrustedKubeconfig,
  toKubeconfig,
} from '../../../core/cluster/connection/kubeconfig.ts';
import { proxyFromEnvironment } from '../../../core/cluster/connection/proxy.ts';
import { UsageError } from '../../../core/scenario/outcomes.ts';
import { scratch } from '../../support/cli.ts';

const server = 'https://api.example.test:6443';

function resolve(text: string, context?: string) {
  const kubeconfig = join(scratch(), 'config');
  writeFileSync(kubeconfig, text);
  return resolveKubeconfig({ kubeconfig, context }, {});
}

describe('a kubeconfig', () => {
  const good = toKubeconfig({ cluster: { server }, user: { token: 'some-token' } });

  it("is never replaced by a pod's service account or localhost", () => {
    const env = { HOME: scratch(), KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '1' };
    expect(() => resolveKubeconfig({}, env)).to.throw(UsageError, /no kubeconfig at .*\.kube\/config/);
    expect(() => resolveKubeconfig({}, { ...env, KUBECONFIG: '/no/such' })).to.throw(
      UsageError,
      /no kubeconfig at \/no\/such/,
    );
    expect(() => resolve('')).to.throw(UsageError, /no current context/);
  });

  it('names what is missing', () => {
    expect(() => resolve(good, 'reverfy')).to.throw(UsageError, /no context "reverfy"\. Did you mean reverify\?/);
    expect(() => resolve(good.replace('"user":"reverify"', '"user":"gone"'))).to.throw(UsageError, /no user "gone"/);
    expect(() => resolve(good.replace(server, ''))).to.throw(UsageError, /no valid server/);
    expect(() => resolve(good.replace('"token":', '"tokenFile":'))).to.throw(UsageError, /some-token, and there is no/);
    expect(() => resolve(good.replace('"token":"some-token"', '"exec":{}'))).to.throw(UsageError, /needs a command/);
  });

  it('may have incomplete entries that are not in use', () => {
    const file = JSON.parse(good);
    file.users.push({ name: 'other', user: { exec: { command: 'login' } } });
    file.contexts.push({ name: '', context: {} });
    expect(resolve(JSON.stringify(file)).user.token).to.equal('some-token');
  });

  it('is not quoted when it does not parse', () => {
    const error = (() => {
      try {
        resolve('users:\n- user:\n    token: "never-shown\n');
      } catch (thrown) {
        return thrown;
      }
    })();
    expect(error.message)
      .to.match(/config:\d+: not valid YAML/)
      .and.not.include('never-shown');
  });

  for (const user of [
    { exec: { apiVersion: 'v', command: 'sh' } },
    { tokenFile: 'f' },
    { 'client-key': 'f' },
    { 'auth-provider': { name: 'gcp' } },
  ]) {
    it(`from a Secret may not have ${Object.keys(user)}`, () => {
      expect(() => resolveUntrustedKubeconfig(toKubeconfig({ cluster: { server }, user }), 'Secret s', {})).to.throw(
        /may not run programs or read local files/,
      );
    });
  }
});

describe('the proxy from the environment', () => {
  const cases: [string, string, boolean][] = [
    ['api.example.test:6443', '', true],
    ['api.example.test:6443', '*', false],
    ['api.example.test:6443', 'other.test, EXAMPLE.test', false],
    ['api.example.test:6443', 'ample.test', true],
    ['example.test', '.example.test', true],
    ['api.example.test', '*.example.test', false],
    ['api.example.test:6443', 'example.test:443', true],
    ['api.example.test:6443', 'example.test:6443', false],
    ['192.0.2.7:6443', '192.0.2.0/24', false],
    ['192.0.2.7:6443', '192.0.2.70,198.51.100.0/24,192.0.2.0/99', true],
    ['[2001:db8::1]:6443', '2001:db8::/32', false],
    ['127.0.0.2:6443', '', false],
    ['localhost', '', false],
  ];
  for (const [host, NO_PROXY, proxied] of cases) {
    it(`${proxied ? 'is' : 'is not'} used for ${host} with NO_PROXY=${NO_PROXY}`, () => {
      expect(proxyFromEnvironment(`https://${host}`, { https_proxy: 'proxy.test:3128', NO_PROXY })).to.equal(
        proxied ? 'http://proxy.test:3128' : undefined,
      );
    });
  }
});
