import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import { config, expect, util } from 'chai';
import fc from 'fast-check';
import { quote } from 'shlex';
import { stringify } from 'yaml';
import { keepSecret, keepSecretsOf, redact, redactAll } from '../../../core/scenario/redact.ts';

// What is kept stays known to the whole process, so no value here is one that another test prints.
let made = 0;
const unique = (length = 20) => `Zq${createHash('sha512').update(`${made++}`).digest('hex')}`.slice(0, length);
const base64 = (text: string) => Buffer.from(text).toString('base64');
const read = (value: string) => keepSecretsOf({ data: { key: base64(value) } });

const forms: Record<string, (text: string) => string> = {
  'as it is': (text) => text,
  'in JSON': (text) => JSON.stringify({ text }),
  "in Go's JSON": (text) =>
    JSON.stringify(text).replace(
      /[<>&\u0080-\uffff]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  'by util.inspect': (text) => inspect({ text }, { colors: true, breakLength: 20 }),
  "by chai's inspect": (text) => {
    const { truncateThreshold } = config;
    config.truncateThreshold = 0;
    const whole = util.inspect({ text });
    config.truncateThreshold = truncateThreshold;
    return whole;
  },
  ...Object.fromEntries(
    (['BLOCK_LITERAL', 'BLOCK_FOLDED', 'QUOTE_DOUBLE', 'QUOTE_SINGLE'] as const).map((style) => [
      `as YAML ${style}`,
      (text) => stringify({ a: { text } }, { defaultStringType: style, defaultKeyType: 'PLAIN', lineWidth: 30 }),
    ]),
  ),
  'for a shell': quote,
  'with backslashes for a shell': (text) => text.replace(/[^\w\n]/gu, '\\$&'),
  'in XML': (text) => text.replace(/[&<>"]/g, (sign) => `&${{ '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot' }[sign]};`),
  'in HTML': (text) => text.replace(/[^\w ]/gu, (sign) => `&#${sign.codePointAt(0)};`),
  'in a URL': encodeURIComponent,
  'in a query': (text) => new URLSearchParams({ text }).toString(),
  indented: (text) => text.replace(/^/gm, '    ').replaceAll('\n', '\r\n'),
};

describe('masking', () => {
  // Each piece is too short to be masked by itself.
  const awkward = () => `QZ1"QZ2'\nQZ3\\nQZ4 <&amp;>\tQZ5%41 é€😀\n  QZ6+$\`${unique(5)}\\`;

  for (const [name, write] of Object.entries(forms)) {
    it(`finds a value written ${name}, also inside any other form`, () => {
      const secret = awkward();
      read(secret);
      for (const [outer, wrap] of Object.entries(forms)) {
        const masked = redact(`before ${wrap(write(secret))} after`);
        expect(masked, outer)
          .to.match(/^before [^]*\[redacted\][^]* after$/)
          .and.not.match(/QZ\d/);
      }
    });
  }

  it('finds any value in any form', () => {
    const filling = fc.string({
      unit: fc.constantFrom(...'\\"\'`%&#;+ \n\t:=-nux025Cé😀', '&lt;', '\x01', '\x85'),
      maxLength: 10,
    });
    fc.assert(
      fc.property(filling, fc.constantFrom(...Object.keys(forms)), (middle, form) => {
        const secret = `QZ1${middle}QZ2${unique(8)}`;
        keepSecret(secret);
        expect(redact(forms[form](secret))).to.not.include('QZ');
      }),
      { numRuns: 1000 },
    );
  });

  it('finds a value in base64, wherever it begins and however that is wrapped', () => {
    const secret = `${unique(70)}???>>>`;
    keepSecretsOf({ stringData: { secret } });
    for (const user of ['', 'a:', 'abc:']) {
      const encoded = base64(user + secret);
      const wrapped = encoded.replace(/.{10}/g, '$&\n  ');
      for (const text of [
        encoded,
        wrapped,
        encodeURIComponent(encoded),
        Buffer.from(user + secret).toString('base64url'),
      ])
        expect(redact(`it is ${text}.`)).to.match(/^it is \w{0,5}\[redacted\](=|%3D|\s)*\.$/);
    }
  });

  it('finds a value that is binary, read by atob, or mostly quotes', () => {
    const binary = createHash('sha256').update(unique()).digest();
    const accented = base64('Zqüöäßé1');
    keepSecretsOf({
      data: { binary: binary.toString('base64'), accented, none: null },
      stringData: { quotes: 'Z"q" 9"' },
    });
    for (const text of [binary.toString('base64'), atob(accented), 'Z"q" 9"', 'Z\\"q\\" 9\\"'])
      expect(redact(text)).to.equal('[redacted]');
    expect(redact(binary.toString())).to.match(/^[^\w]*\[redacted\][^\w]*$/);
  });

  const documents: Record<string, (long: string, short: string) => string> = {
    JSON: (long, short) => JSON.stringify({ n: 1, list: [long], inner: { password: short } }),
    'JSON in JSON': (long, short) => JSON.stringify({ inner: JSON.stringify({ id: long, clientSecret: short }) }),
    YAML: (long, short) => `clouds:\n  one:\n    id: '${long}'\n    password: ${short} # rotated\n`,
    'a YAML block': (long, short) => `text: |\n  first\n  ${long}\nauth: { user: me, pass: ${short} }\n`,
    ini: (long, short) => `[default]\r\nid = ${long}\r\naws_secret_access_key=${short}\r\n`,
    XML: (long, short) => `<server id="${long}"><password>${short}</password></server>`,
    'a URL': (long, short) => `postgres://me:${short}@db.test/x?sig=${long}&a=b`,
    'a pull secret': (long, short) =>
      JSON.stringify({
        auths: { 'a.test': { auth: base64(`me:${short}`) }, 'b.test': { auth: base64(`me:${long}`) } },
      }),
    'a kubeconfig': (long, short) =>
      stringify({
        kind: 'Config',
        users: [{ user: { token: short, 'client-key-data': base64(`first\n${long}\nlast`) } }],
      }),
  };
  for (const [format, write] of Object.entries(documents)) {
    it(`finds the lines and fields of ${format} by themselves`, () => {
      const [long, short] = [unique(), unique(8)];
      read(write(long, short));
      expect(redact(`saw ${long} and ${short}.`)).to.equal('saw [redacted] and [redacted].');
    });
  }

  it('finds what is left of a value that was cut short', () => {
    const secret = unique(100);
    read(secret);
    for (const piece of [secret.slice(0, 12), secret.slice(-12), secret.slice(0, 99)])
      expect(redact(`said: ${piece}. Then`)).to.equal('said: [redacted]. Then');
    expect(redact(`${secret.slice(0, 6)}…${secret.slice(-6)}`)).to.equal('[redacted]…[redacted]');
    expect(redact(util.inspect({ secret }))).to.match(/^\{ secret: '\[redacted\]…?' \}$/);
  });

  it('masks all of values that overlap each other or a shape, and changes nothing the second time', () => {
    const [one, shared, other] = [unique(8), unique(8), unique(8)];
    expect(redact(one + shared + other)).to.equal(one + shared + other);
    [one + shared, shared + other, `${other}!${one}`, 'redacted'].forEach(keepSecret);
    expect(redact(one + shared + other)).to.equal('[redacted]');
    expect(redact(redact(`é token=${other}!${one} é`))).to.equal('é token=[redacted] é');
  });

  it('leaves alone what only looks like the rest of a Secret', () => {
    const server = 'https://api.masking.test:6443';
    read(stringify({ apiVersion: 'v1', kind: 'Config', clusters: [{ name: 'masking-cluster', cluster: { server } }] }));
    read('masking-operator-one');
    keepSecretsOf({ type: 'kubernetes.io/service-account-token', data: { namespace: base64('masking-namespace') } });
    const text = `apiVersion: v1\nkind: ConfigMap\n${server} masking-cluster-worker masking-operator-two masking-namespace 5% \\ \ud800`;
    expect(redact(text)).to.equal(text);
  });

  it('touches only the free text of results, plans and Allure results', () => {
    const [word, credential] = ['zymurgy', unique()];
    [word, credential].forEach(keepSecret);
    const shaped = (text: string, inName: string) => ({
      interruptedBy: word,
      required: [word],
      cluster: { name: word, version: word, platform: word, topology: word, server: `https://${inName}@${word}` },
      clusters: [{ name: word }],
      bugs: [{ id: word, title: word, component: word }],
      problems: [{ kind: 'other', text }],
      checks: [
        {
          ...{ bug: word, title: word, cluster: word, status: word, action: word, reason: text, durationMs: 1 },
          stoppedIn: [`${word} ${inName}`],
          steps: [{ name: `${word} ${inName}`, status: word, stage: word, notes: [text], fieldOfTomorrow: text }],
          commands: [{ origin: word, text }],
          attachments: [{ name: text, mediaType: word, type: word, source: word, content: text, excerpt: text }],
          charts: [{ type: word, title: text, series: [{ name: text }] }],
          parameters: [{ name: word, mode: word, value: text }],
        },
      ],
    });
    expect(redactAll(shaped(word, credential))).to.deep.equal(shaped('[redacted]', '[redacted]'));
  });

  it('takes no longer for knowing thousands of values', () => {
    const log = 'I0101 "pod" updated\\n in namespace shared-beginning-of-none, 100% of 3\n'.repeat(4000);
    const cpuTime = () => {
      const [text, before] = [log + unique(), process.cpuUsage()];
      expect(redact(text)).to.equal(text);
      return process.cpuUsage(before).user;
    };
    keepSecret(`shared-beginning-of-${unique()}`);
    const withFew = Math.min(cpuTime(), cpuTime());
    for (let count = 0; count < 5000; count++) keepSecret(`shared-beginning-of-${unique()}`);
    expect(Math.min(cpuTime(), cpuTime())).to.be.below(5 * withFew);
  });
});
