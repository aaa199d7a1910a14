import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { resultsIn, reverify, scratch } from '../support/cli.ts';
import { writeKubeconfig } from '../support/front.ts';
import { MockApi } from '../support/mock-api.ts';
import { ownSpec } from '../support/running.ts';

describe('the morning after', () => {
  let mock: MockApi;
  before(async () => {
    mock = await MockApi.start();
    mock.answers['/version'] = { gitVersion: 'v1.34.3' };
  });
  after(() => mock.stop());

  it('repeats a failure, and merges its pass as a flake that blocks, in the history and in JUnit too', async function () {
    this.timeout(120_000);
    const cwd = scratch();
    const spec = ownSpec(`
      import { bug, check, expectEqual } from 'reverify';
      for (const [id, answer] of [['OWN-1', 'right'], ['OWN-2', process.env.ANSWER]])
        bug(id, { title: 'Ours', component: 'Test' }, () =>
          check('c', { disrupts: false }, async () => expectEqual('the answer', answer, 'right')));`);
    const KUBECONFIG = writeKubeconfig({ cluster: { server: mock.url }, user: {} });
    const command = async (out: string, args: string[], ANSWER?: string) => {
      const env = { KUBECONFIG, ANSWER, REVERIFY_JUNIT_STYLE: 'openshift-ci' };
      const { exitCode, all } = await reverify([...args, '--history', 'history.json', '--out', out], { cwd, env });
      expect(readFileSync(join(cwd, out, 'junit_reverify.xml'), 'utf8'), all).to.include('lifecycle="blocking"');
      const { checks } = resultsIn(join(cwd, out)).verdict;
      return [
        exitCode,
        ...checks.map(({ bug, status, flaky, trend }) => [bug, status, flaky, trend?.standing].join(' ').trim()),
      ];
    };

    expect(await command('first', ['run', ...spec], 'wrong')).to.deep.equal([1, 'OWN-1 passed', 'OWN-2 failed  false']);
    expect(await command('second', ['run', ...spec, '--rerun', 'first'], 'right')).to.deep.equal([0, 'OWN-2 passed']);
    expect(await command('merged', ['report', 'first', 'second'])).to.deep.equal([
      1,
      'OWN-1 passed',
      'OWN-2 failed true false',
    ]);
    const { history } = JSON.parse(readFileSync(join(cwd, 'history.json'), 'utf8'));
    expect(history.flatMap(({ checks }) => checks.map(({ status }) => status))).to.deep.equal(['passed', 'failed']);
  });
});
