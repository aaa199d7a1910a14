import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { chromium } from 'playwright-core';
import { chartSvg } from '../../reports/charts/chart.ts';
import { mergeRuns } from '../../reports/index.ts';
import { junitFile } from '../../reports/junit.ts';
import { saveHistory } from '../../reports/merge/history.ts';
import * as samples from './samples.ts';

const { check, hostile, kubeletCheck, run, step, written } = samples;
const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((dir) => [join(dir, 'chromium'), join(dir, 'chromium-browser')])
  .find((path) => existsSync(path));

(executablePath ? describe : describe.skip)('the page in Chromium', () => {
  const at = samples.scratch();
  const hostileCheck = check({
    bug: 'BZ-3',
    title: 'shows odd text',
    status: 'failed',
    reason: hostile,
    notes: [hostile],
    steps: [
      step(hostile, { status: 'failed', comparisons: [{ subject: 's', expected: hostile, actual: '', holds: false }] }),
    ],
    attachments: [{ name: 'odd log', mediaType: 'text/plain', content: hostile }],
  });
  const trouble: string[] = [];
  let browser, page, file;

  const open = async (hash = '') => {
    await page.goto(`${pathToFileURL(file)}#${hash}`);
    await page.locator('#app > *').first().waitFor({ state: 'attached' });
  };
  const inAllure = (text) => page.locator('#app').getByText(text).first();

  before(async () => {
    saveHistory(
      at('history.json'),
      [],
      run({ name: 'old-name', version: 'last-good', startMs: samples.t0 - samples.day }),
    );
    const informing = [{ bug: 'BZ-3', link: 'https://example.test/3', until: '2030-01-01' }];
    const elsewhere = [
      check({ status: 'skipped', reason: 'Disruption is not allowed.' }),
      check({ bug: 'BZ-2', status: 'broken', reason: 'Pool worker is degraded.' }),
    ];
    const dirs = [
      await written(at('a'), run({ informing, checks: [kubeletCheck(250, 100), hostileCheck] })),
      await written(
        at('b'),
        run({ name: hostile, platform: 'Azure', version: '4.20.0-lab', restored: false, checks: elsewhere }),
      ),
    ];
    file = (await mergeRuns(dirs, { out: at('out'), required: [], history: at('history.json') })).page;
    const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
    browser = await chromium.launch({ executablePath, args });
    page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
    page.setDefaultTimeout(60_000);
    page.on('request', (request) => /^(file|data|blob):/.test(request.url()) || trouble.push(request.url()));
    // An attempt that the page's own policy blocks is logged as an error.
    page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()));
    page.on('pageerror', (error) => trouble.push(error.message));
  });
  after(() => browser?.close());
  afterEach('nothing remote was asked for, and no script failed', () => expect(trouble.splice(0)).to.deep.equal([]));

  it('answers on the first screen whether the build can ship', async () => {
    await open();
    const summary = page.locator('#rv-summary');
    const { y, height } = await summary.boundingBox();
    expect(y).to.equal(0);
    expect(height).to.be.below(800);
    const text = await summary.innerText();
    const answers = [
      'Do not ship',
      '4.20.0-0.nightly-1',
      'different builds',
      'operators were models',
      'Not restored',
      'Disruption is not allowed.',
      'Pool worker is degraded.',
      'informing until 2030-01-01',
      'Last passed on build last-good',
    ];
    for (const answer of answers) expect(text).to.include(answer);
  });

  it('leads from the verdict to a check with its history, comparison and readable chart, and back', async () => {
    await open();
    await page.locator('td[data-status=failed] a').first().click();
    await inAllure('243 more passed steps').waitFor();
    expect(await page.isVisible('#rv-summary')).to.equal(false);
    expect(await page.innerText('#app')).to.match(/History\s*1[^]*expected\s+0,2\s+actual\s+\(missing\)/);
    await inAllure('Rollout of pool worker').click();
    const chart = page.locator('#app img').last();
    await chart.evaluate((image) => image.decode());
    expect((await chart.boundingBox()).width).to.be.above(750);
    await page.click('#rv-back a');
    await page.locator('#rv-summary').waitFor();
  });

  it('separates regressions from cluster problems', async () => {
    const { roots, nodes } = samples.pageData(file, 'widgets/categories.json');
    expect(roots.map((id) => `${nodes[id].name}: ${nodes[id].statistic.total}`)).to.have.members([
      'Regressions: 1',
      'Cluster problems (could not tell): 1',
      'Informing bugs (do not block): 1',
      'Not verified (skipped): 1',
    ]);
    await open('categories');
    await inAllure('Cluster problems').waitFor();
  });

  it('draws trends', async () => {
    await open('charts');
    await inAllure('Latest').waitFor();
    expect(await page.innerText('#app')).not.to.include('No history');
  });

  it('keeps text from the cluster as text', async () => {
    await open();
    expect(await page.innerText('#rv-summary thead')).to.include('</script><img src=x');
    await page.locator('a[title="shows odd text"]').click();
    await inAllure('odd log').click();
    await page.locator('#app pre', { hasText: '<img src=x' }).nth(1).waitFor();
    expect(await page.locator('img[src=x]').count()).to.equal(0);
    expect(await page.evaluate('window.injected')).to.equal(undefined);
  });

  it('parses the JUnit file and the charts back to the same text', async () => {
    const spans = [{ state: hostile, startMs: 0, endMs: 1 }];
    const series = [{ name: hostile, points: [{ atMs: 0, value: 1 }] }];
    const documents = [
      junitFile(run({ name: hostile, checks: [hostileCheck] })),
      chartSvg({ type: 'timeline', title: hostile, rows: [{ label: hostile, spans }] }),
      chartSvg({
        type: 'steps',
        title: hostile,
        unit: hostile,
        endMs: 1,
        series,
        marks: [{ label: hostile, atMs: 0 }],
      }),
    ];
    for (const xml of documents) {
      const [strays, text] = await page.evaluate((source) => {
        const root = new DOMParser().parseFromString(source, 'text/xml').documentElement;
        return [root.querySelectorAll('parsererror, img').length, root.textContent];
      }, xml);
      expect(strays).to.equal(0);
      expect(text).to.include(`${hostile.split('\u0000')[0]}\\u0000\\u001b`);
    }
  });

  it('shows the verdict in a sandboxed frame, where Allure cannot start', async () => {
    const outer = await browser.newPage({ offline: true });
    outer.setDefaultTimeout(60_000);
    await outer.setContent('<iframe sandbox width="1000" height="600"></iframe>');
    await outer.locator('iframe').evaluate((frame, html) => (frame.srcdoc = html), samples.read(file));
    const frame = outer.frameLocator('iframe');
    expect(await frame.locator('h1').innerText()).to.include('Do not ship');
    await frame.locator('#app').waitFor({ state: 'attached' });
    expect(await frame.locator('#allure-app-loader').isVisible()).to.equal(false);
  });
});
