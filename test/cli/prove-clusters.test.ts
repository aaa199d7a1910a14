import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { reverify, scratch } from '../support/cli.ts';
import { writeKubeconfig } from '../support/front.ts';
import { MockApi } from '../support/mock-api.ts';
import { ownSpec } from '../support/running.ts';

const specWith = (options: string) =>
  ownSpec(`
    import { bug, check } from 'reverify';
    bug('OWN-1', { title: 'Ours', component: 'Test', ${options} }, () => check('c', {}, async () => {}));`);

describe("a bug's brokenKubernetes", () => {
  it('is listed, and must be a whole version', async () => {
    const list = (version: string) => reverify(['list', '--json', ...specWith(`brokenKubernetes: ${version}`)]);
    const [whole, partial] = await Promise.all([list("'1.23.5'"), list('1.23')]);
    expect(JSON.parse(whole.stdout)[0].brokenKubernetes).to.equal('1.23.5');
    expect([partial.exitCode, /must be a whole Kubernetes version/.test(partial.all)]).to.deep.equal([2, true]);
  });
});

describe('prove --broken --fixed', () => {
  const spec = specWith('');
  const mocks: MockApi[] = [];
  const kubeconfigs: string[] = [];
  before(async () => {
    // Two addresses of one cluster.
    const system = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-system', uid: 'one' } };
    mocks.push(await MockApi.start([system]), await MockApi.start([system]));
    for (const mock of mocks) {
      mock.answers['/version'] = { gitVersion: 'v1.34.3' };
      kubeconfigs.push(writeKubeconfig({ cluster: { server: mock.url }, user: {} }));
    }
  });
  after(() => Promise.all(mocks.map((mock) => mock.stop())));
  beforeEach(() => mocks.forEach(({ requests }) => requests.splice(0)));

  const requests = () => mocks.flatMap((mock) => mock.requests);
  async function expectRefusal(args: string[], code: number, message: RegExp) {
    const cwd = scratch();
    const { exitCode, all } = await reverify(['prove', ...spec, ...args], { cwd });
    expect([exitCode, message.test(all), readdirSync(cwd)], all).to.deep.equal([code, true, []]);
  }
  function fixedWith(settings: string) {
    const file = join(scratch(), 'fixed.yaml');
    writeFileSync(file, `kubeconfig: ${kubeconfigs[1]}\n${settings}`);
    return ['--broken', kubeconfigs[0], '--fixed', file];
  }

  const misuses: [string, () => string[], RegExp][] = [
    ['one side alone', () => ['--fixed', kubeconfigs[1]], /--broken and --fixed go together/],
    ['a lab flag', () => [...fixedWith(''), '--kubernetes', '1.23.5'], /cannot be used with option '--kubernetes/],
    ['a bad second config', () => fixedWith('context: nope'), /has no context "nope"/],
    ['different specs', () => fixedWith(`extraSpecs: [${specWith('')[1]}]`), /select different specs/],
  ];
  for (const [name, args, message] of misuses) {
    it(`refuses ${name} before it asks either cluster`, async () => {
      await expectRefusal(args(), 2, message);
      expect(requests()).to.deep.equal([]);
    });
  }

  it('refuses one cluster under two addresses, having only read', async () => {
    await expectRefusal(fixedWith(''), 2, /are the same cluster/);
    expect(requests().filter((request) => !request.startsWith('GET'))).to.deep.equal([]);
  });

  it('runs on neither when one does not let it in', async () => {
    mocks[1].intercept = (_request, response) => !!response.writeHead(401).end('{}');
    await expectRefusal(fixedWith(''), 3, /Nothing was run, since the --fixed cluster cannot be used/);
    mocks[1].intercept = undefined;
  });
});
