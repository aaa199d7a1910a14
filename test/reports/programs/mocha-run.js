// Runs a small suite under the reporter, then reports a result that disagrees with what mocha saw.
import * as allure from 'allure-js-commons';
import Mocha from 'mocha';
import '../../../cli/load-typescript.js';

const { openRunFolder } = await import('../../../reports/index.ts');
const { check, kubeletBug, run } = await import('../samples.ts');

const root = new Mocha.Suite('', new Mocha.Context(), true);
const suite = Mocha.Suite.create(root, `${kubeletBug.id} ${kubeletBug.title}`);
suite.addTest(
  new Mocha.Test('passes in mocha', async () => {
    await allure.owner('qa');
    await allure.attachment('extra', 'by hand', 'text/plain');
    await allure.step('own step', () => allure.attachment('inner', 'inside', 'text/plain'));
  }),
);
suite.addTest(
  new Mocha.Test('skips', async function () {
    await allure.parameter('login', 'token=sesame-sesame');
    await allure.step('with password: sesame-sesame', () =>
      allure.attachment('log', 'token: sesame-sesame', 'text/plain'),
    );
    await allure.attachment('picture', Buffer.from([0x89, 0xff, 0x00]), 'image/png');
    this.skip();
  }),
);

const folder = await openRunFolder(process.argv[2]);
const runner = new Mocha.Runner(root);
folder.listenTo(runner);
await new Promise((done) => runner.run(done));
const checks = [
  check({ title: 'passes in mocha', status: 'broken', reason: 'Cleanup failed.' }),
  check({ title: 'skips', status: 'skipped', reason: 'Needs Azure.' }),
  check({ title: 'is never reached', status: 'broken', reason: 'Has not run.' }),
];
await folder.writeResults(run({ checks }));
