import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { keepSecretsIn, keepSecretsInText } from '../../../core/scenario/masking/learning.ts';
import { keepSecret, redact, redactPart } from '../../../core/scenario/redact.ts';

// What is kept stays known to the whole process, so no value here is one that another test prints.
let made = 0;
const unique = () => `Xw${createHash('sha256').update(`learning ${made++}`).digest('hex').slice(0, 22)}`;
const loginWith = (password: string) => JSON.stringify({ auths: { 'a.test': { auth: btoa(`me:${password}`) } } });
const configWith = (source: string) => ({
  kind: 'MachineConfig',
  spec: { config: { storage: { files: [{ path: '/var/lib/kubelet/config.json', contents: { source } }] } } },
});

describe('credentials outside Secrets', () => {
  const places: Record<string, (secret: string) => [content: object, plural: string]> = {
    "a MachineConfig's file": (secret) => [
      configWith(`data:,${encodeURIComponent(loginWith(secret))}`),
      'machineconfigs',
    ],
    'a file in base64': (secret) => [
      { items: [configWith(`data:text/plain;charset=utf-8;base64,${btoa(loginWith(secret))}`)] },
      'machineconfigs',
    ],
    'a ControllerConfig': (secret) => [
      { spec: { internalRegistryPullSecret: btoa(loginWith(secret)) } },
      'controllerconfigs',
    ],
    'an OAuthClient': (secret) => [{ secret }, 'oauthclients'],
    "an OAuthClient's other secrets": (secret) => [{ additionalSecrets: [secret] }, 'oauthclients'],
    'a table of OAuthClients': (secret) => [
      { kind: 'Table', columnDefinitions: [{ name: 'Name' }, { name: 'Secret' }], rows: [{ cells: ['a', secret] }] },
      'oauthclients',
    ],
    'an environment variable': (secret) => [{ env: [{ name: 'DB_PASSWORD', value: secret }] }, 'pods'],
    "a ConfigMap's file": (secret) => [{ data: { ini: `url = postgres://me:${secret}@db.test/x` } }, 'configmaps'],
    'a JSON patch of a Secret': (secret) => [[{ op: 'add', path: '/data/a', value: btoa(secret) }], 'secrets'],
  };
  for (const [place, holding] of Object.entries(places)) {
    it(`are learnt from ${place}`, () => {
      const secret = unique();
      expect(redact(`saw ${secret}.`)).to.include(secret);
      keepSecretsIn(...holding(secret));
      expect(redact(`saw ${secret}.`)).to.equal('saw [redacted].');
    });
  }

  it('are learnt from a compressed file, which is then masked whole', () => {
    const secret = unique();
    const [withLogin, plain] = [loginWith(secret), 'maxPods: 250'].map((file) => gzipSync(file).toString('base64'));
    keepSecretsIn([withLogin, plain].map((payload) => configWith(`data:;base64,${payload}`)));
    expect(redact(`${secret}, ${withLogin}`)).to.equal('[redacted], [redacted]');
    expect(redact(`maxPods: 250, ${plain.slice(20)}`)).to.equal(`maxPods: 250, ${plain.slice(20)}`);
  });

  it("are masked in a registry login's auth, even if it was never seen", () => {
    expect(redact(loginWith(unique()))).to.equal('{"auths":{"a.test":{"auth":"[redacted]"}}}');
  });

  it('are not the names, paths and placeholders that stand under the same keys', () => {
    const names = ['learnt-dockercfg-x7k2p', 'ServiceAccountLearnt', '/etc/learnt/htpasswd', '$(LEARNT_PASSWORD)'];
    keepSecretsIn({ secret: names[0], auth: names[1], passwd: names[2], password: names[3] }, 'widgets');
    keepSecretsInText(`syncing secret=${names[0]} with token: ${names[2]}`);
    expect(redact(names.join(' '))).to.equal(names.join(' '));
  });
});

describe('masking a long text', () => {
  it('masks a secret that a cut splits, and keeps the rest', () => {
    const secret = unique();
    keepSecret(secret);
    const text = `😀 before ${secret} after`;
    const inside = text.indexOf(secret) + 3;
    expect([redactPart(text, 0, inside), redactPart(text, inside + 18), redactPart(text, 0, 1)]).to.deep.equal([
      '😀 before [redacted]',
      '[redacted] after',
      '😀',
    ]);
  });

  it('masks a secret on the border of two windows', () => {
    const secret = unique();
    keepSecret(secret);
    const start = '. '.repeat(2 ** 20 - 2);
    expect(redact(`${start}${secret} end`).slice(start.length - 2)).to.match(/^\. (\[redacted\])+ end$/);
  });

  const fillings = {
    'one word': ['', 'aGVsbG8g'],
    'one token': ['token=', 'Xw0'],
    'data URLs': ['', 'source: data:text/plain;base64,c29tZSBmaWxl\n'],
  };
  for (const [name, [start, unit]] of Object.entries(fillings)) {
    it(`finds a credential after 8 MiB of ${name}`, () => {
      const secret = unique();
      const before = process.cpuUsage();
      keepSecretsInText(start + unit.repeat(2 ** 23 / unit.length));
      keepSecretsInText(`${start}${unit.repeat(2 ** 23 / unit.length)} password=${secret}`);
      expect(process.cpuUsage(before).user / 1e6, 'seconds of CPU').to.be.below(10);
      expect(redact(secret)).to.equal('[redacted]');
    });
  }
});
