import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import MarkdownIt from 'markdown-it';
import { pageIdOf } from '../../reports/page/job.ts';
import { cleanEnv, runOn, useLab, withPage } from '../support/cli.ts';
import { eventually, oc, ocJson } from '../support/lab.ts';
import { chromiumPath, startChromium } from './chromium.ts';
import { allureResultsIn } from './samples.ts';

// The two of machine-config share their set-up, and so have attachments in common.
const bugs = ['BZ-2118318', 'K8S-103414', 'BZ-1779348', 'OCPBUGS-14399'];

describe('the reports of a real run', () => {
  const lab = useLab();
  let out;
  before(async () => {
    const run = await runOn(
      lab,
      bugs.flatMap((id) => ['--bug', id]),
      withPage,
    );
    expect(run.exitCode, run.output).to.equal(0);
    out = run.out;
  });

  (chromiumPath ? it : it.skip)('open every attachment in Chromium', async () => {
    const attachmentsIn = (parent) => [...parent.attachments, ...parent.steps.flatMap(attachmentsIn)];
    const browser = await startChromium();
    const contents: string[] = [];
    try {
      const page = await browser.newPage({ reducedMotion: 'reduce' });
      page.setDefaultTimeout(90_000);
      const allure = page.frameLocator('iframe');
      for (const result of allureResultsIn(out)) {
        await page.goto(`${pathToFileURL(join(out, 'reverify-summary.html')).href}#${pageIdOf(result)}/attachments`);
        await allure.getByText(result.fullName).first().waitFor();
        const items = allure.getByTestId('test-result-attachment');
        const expected = attachmentsIn(result);
        await eventually(async () => expect(await items.count(), result.fullName).to.equal(expected.length));
        await allure
          .getByTestId('test-result-attachment-header')
          .evaluateAll((all) => all.forEach((each) => each.querySelector('button')!.click()));
        const opened = items.locator(
          '[data-testid=code-attachment-content], [data-testid=image-attachment-content] img',
        );
        await eventually(async () => expect(await opened.count(), result.fullName).to.equal(expected.length), 60_000);
        contents.push(...expected.map(({ source }) => readFileSync(join(out, 'allure-results', source), 'utf8')));
      }
    } finally {
      await browser.close();
    }
    expect(new Set(contents).size, 'distinct attachments').to.be.above(20).and.below(contents.length);
  });

  /** Pastes a comment's commands into a shell, and returns the last block's output, as shown and as it is now. */
  async function replay(bug) {
    const commands = new MarkdownIt()
      .parse(readFileSync(join(out, 'comments', `${bug}.md`), 'utf8'), {})
      .filter(({ type, content }) => type === 'fence' && content.startsWith('# '))
      .flatMap(({ content }) => content.split(/^# (?:ran|equivalent of an API call):\n/m).slice(1));
    const env = cleanEnv({ PATH: dirname(lab.oc) + delimiter + process.env.PATH, KUBECONFIG: lab.kubeconfig });
    const paste = (input) => execa('sh', { input, env, extendEnv: false, all: true, reject: false });
    const refused: string[] = [];
    for (const command of commands) {
      // A reader looks again until it is there. A write is pasted once.
      if (command.startsWith('oc get'))
        await eventually(async () => expect((await paste(command)).exitCode, command).to.equal(0));
      else if (command.includes('--dry-run'))
        await eventually(async () => expect((await paste(command)).all).to.include('exceeded quota'));
      else await paste(command).then(({ failed, all }) => failed && refused.push(`${command}${all}`));
    }
    expect(refused).to.deep.equal([]);
    const last = commands.at(-1)!;
    return { shown: last.match(/(?<=^# {3}).*/gm)!.join('\n'), look: async () => (await paste(last)).all };
  }

  it("repeat BZ-2118318 from its comment, and leave the reader's project alone", async () => {
    const { shown, look } = await replay('BZ-2118318');
    const status = 'used:\n    services: "0"';
    expect(
      [shown, await look()].map((text) => text.includes(status)),
      shown,
    ).to.deep.equal([true, true]);
    const { items } = await ocJson(lab, ['get', 'quota', '--all-namespaces']);
    expect(items.map(({ metadata }) => metadata.namespace).join()).to.match(/^reverify-[\w-]+$/);
    await oc(lab, ['get', 'events.events.k8s.io', 'limits', '-n', items[0].metadata.namespace]);
  });

  it('repeat K8S-103414 from its comment, with the output that its deciding step shows', async () => {
    const { shown, look } = await replay('K8S-103414');
    expect(shown).to.include('expectedPods: 3');
    await eventually(async () => expect(await look()).to.include('expectedPods: 3'));
    expect((await ocJson(lab, ['get', 'pods,deployments,pdb', '-n', 'default'])).items).to.deep.equal([]);
  });
});
