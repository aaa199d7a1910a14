import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { allureResults } from '../../reports/allure/results.ts';
import { chartSvg } from '../../reports/charts/chart.ts';
import { junitFile } from '../../reports/junit.ts';
import { renderPage } from '../../reports/page/page.ts';
import { chromiumPath, startChromium } from './chromium.ts';
import * as samples from './samples.ts';
import { inSpyglass } from './spyglass.ts';

const { check, hostile, longCause, nightlyBuild, run, step } = samples;

const hostileStart = hostile.split('\u0000')[0];
const hostileCheck = check({
  bug: 'BZ-3',
  title: hostile,
  cluster: hostile,
  status: 'failed',
  reason: hostile,
  notes: [hostile],
  trend: { standing: true, firstBadBuild: hostile, flips: 0 },
  steps: [
    step(hostile, { status: 'failed', comparisons: [{ subject: 's', expected: hostile, actual: '', holds: false }] }),
  ],
  attachments: [{ name: 'odd log', mediaType: 'text/plain', content: hostile }],
});

/** A bad nightly of 40 bugs, a cluster that has odd text wherever it can, and a green night before on other clusters. */
function samplePage(): Promise<string> {
  const result = samples.badNightly(40);
  result.clusters.push(...run({ name: hostile, version: hostile, platform: hostile }).clusters);
  result.bugs.push({ id: 'BZ-3', title: hostile, component: hostile, link: 'https://a"b.test/?c&quot;&#34;' });
  result.checks.push(hostileCheck);
  result.warnings.push(hostile);
  result.clusterChanges!.push({
    cluster: hostile,
    subject: hostile,
    state: hostile,
    detail: hostile,
    startMs: samples.t0,
  });
  const before = samples.nightly(40, 1);
  const checks = before.checks.map((each) => ({
    ...each,
    cluster: `old-${each.cluster}`,
    platform: before.clusters.find(({ name }) => name === each.cluster)!.platform,
    build: nightlyBuild(1),
  }));
  return renderPage(
    result,
    allureResults(result, () => undefined),
    [{ startMs: before.startMs, checks }],
  );
}

// Starting Allure is what costs, so the tests share one tab wherever they can.
(chromiumPath ? describe : describe.skip)('the page in Chromium', () => {
  const at = samples.scratch();
  const trouble: string[] = [];
  let browser, context, server, base, html, page, allure, resume;

  async function newTab(url, waitUntil = 'load', within = context) {
    const tab = await within.newPage();
    tab.setDefaultTimeout(90_000);
    tab.on('request', (request) => {
      if (request.url() !== url && !/^(data|blob):/.test(request.url())) trouble.push(request.url());
    });
    // An attempt that the page's own policy blocks is logged as an error.
    tab.on('console', (message) => {
      if (message.type() === 'error' && !message.text().includes("outside the document's <head>"))
        trouble.push(message.text());
    });
    tab.on('pageerror', (error) => trouble.push(error.message));
    await tab.goto(url, { waitUntil });
    return tab;
  }
  const card = (id, within = page) => within.locator('.card', { hasText: id });
  const status = (id, within = page) => card(id, within).locator('a.status').first();
  const inAllure = (text, frame = allure) => frame.getByText(text).first();
  const shown = (id, frame = allure) => inAllure(`${id} reserves exactly`, frame).waitFor();
  async function backToVerdict(within = page) {
    if (await within.locator('#rv-back').isVisible()) await within.locator('#rv-back a').click();
    await within.locator('h1').waitFor();
  }

  before(async () => {
    html = await samplePage();
    writeFileSync(at('page.html'), html);
    server = createServer((request, response) => {
      response.setHeader('content-type', 'text/html');
      if (request.url === '/spyglass') return response.end(inSpyglass(html));
      const cut = html.length - 100_000;
      response.write(html.slice(0, cut));
      resume = () => response.end(html.slice(cut));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    base = `http://127.0.0.1:${server.address().port}`;
    browser = await startChromium();
    context = await browser.newContext({ viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce' });
    page = await newTab(pathToFileURL(at('page.html')).href);
    allure = page.frameLocator('iframe');
  });
  after(async () => {
    await browser?.close();
    server?.close();
  });
  beforeEach(() => backToVerdict());
  afterEach('nothing remote was asked for, and no script failed', () => expect(trouble.splice(0)).to.deep.equal([]));

  describe('its first screen', () => {
    it('puts a new regression first, in sight, and says since when each one fails', async () => {
      expect(await page.innerText('header')).to.match(/Do not ship[^]*4 failed \(1 new\)[^]*33 of 41 bugs verified/);
      const order = await page.locator('#attention .card > h3 > b').allInnerTexts();
      expect(order.join()).to.match(/^OCPBUGS-1010,OCPBUGS-1000,OCPBUGS-1001,BZ-3,3 bugs could not be verified/);
      const { y, height } = await card('OCPBUGS-1010').boundingBox();
      expect(y + height).to.be.below(800);
      expect(await card('OCPBUGS-1010').innerText()).to.match(/ new\n[^]*Expected\s+0,2\s+Actual\s+\(missing\)/);
      const standing = await card('OCPBUGS-1000').innerText();
      const facts = [
        `Last good build ${nightlyBuild(4)} on 2026-02-24`,
        `First bad build ${nightlyBuild(3)} on 2026-02-25`,
        'Flipped 5 times',
      ];
      for (const text of ['standing', longCause, ...facts]) expect(standing).to.include(text);
      expect(await page.innerText('#informing')).to.match(/OCPBUGS-1016.*informing until 2030-01-01/);
    });

    it("groups passes by component, and keeps a skip's reason a click away", async () => {
      const group = page.locator('#verified .group', { hasText: 'Installer' });
      await group.locator('h3').click();
      const row = group.locator('.bug', { hasText: 'OCPBUGS-1005' });
      expect(await page.innerText('main')).not.to.include('does not apply');
      await row.locator('.mark.skipped').first().click();
      expect(await row.innerText()).to.include('It does not apply to AWS.');
    });

    it('draws changes of the cluster and overlapping checks on one timeline', async () => {
      const timeline = page.locator('.cluster').first();
      const box = (hint) => timeline.locator(`.bar[title^="${hint}"]`).first().boundingBox();
      const [nineMinutes, beside, outage] = await Promise.all(['OCPBUGS-1000', 'OCPBUGS-1002', 'ClusterOp'].map(box));
      expect(beside.x).to.equal(nineMinutes.x);
      expect(beside.y).to.be.at.least(nineMinutes.y + nineMinutes.height);
      expect((outage.x - nineMinutes.x) / nineMinutes.width).to.be.closeTo(5 / 9, 0.01);
      expect(outage.width).to.be.closeTo(nineMinutes.width, 1);
      expect(await timeline.innerText()).to.include('was not ready from 25m to the end. Kubelet stopped posting.');
      expect(await card('OCPBUGS-1010').innerText()).to.include(
        'Meanwhile, ClusterOperator ingress was unavailable on aws.',
      );
      expect(await card('OCPBUGS-1001').innerText()).not.to.include('Meanwhile');
    });

    for (const colorScheme of ['light', 'dark']) {
      it(`gives all text a contrast of 4.5 in the ${colorScheme} scheme`, async () => {
        await page.emulateMedia({ colorScheme });
        const contrasts = await page.locator('main *').evaluateAll((elements) => {
          const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!;
          return elements
            .filter(({ childNodes }) => [...childNodes].some((node) => node.nodeName === '#text' && node.data.trim()))
            .map((element) => {
              const behind: string[] = [];
              for (let each = element; each; each = each.parentElement)
                behind.unshift(getComputedStyle(each).backgroundColor);
              const [back, text] = [behind, [getComputedStyle(element).color]].map((colors) => {
                for (const fillStyle of colors) Object.assign(canvas, { fillStyle }).fillRect(0, 0, 1, 1);
                const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(
                  (value) => ((value / 255 + 0.055) / 1.055) ** 2.4,
                );
                return 0.2126 * r! + 0.7152 * g! + 0.0722 * b! + 0.05;
              });
              return { ratio: Math.max(back! / text!, text! / back!), of: element.className || element.tagName };
            });
        });
        await page.emulateMedia({ colorScheme: null });
        expect(contrasts.map(({ of }) => of)).to.include('mark passed');
        expect(contrasts.filter(({ ratio }) => ratio < 4.5).slice(0, 5)).to.deep.equal([]);
      });
    }

    it('fits a phone', async () => {
      const device = await browser.newContext({ viewport: { width: 390, height: 844 }, isMobile: true });
      const phone = await newTab(page.url().split('#')[0], 'load', device);
      const outside = await phone.evaluate(() => {
        for (const details of document.querySelectorAll('details')) details.open = true;
        const parts = [...document.querySelectorAll('h1, .status, .mark, .cause, .title, .timeline')];
        return parts.filter((part) => part.getBoundingClientRect().right > 390).map((part) => part.textContent);
      });
      expect(outside).to.deep.equal([]);
      expect(await phone.evaluate('document.documentElement.scrollWidth')).to.equal(390);
      await device.close();
    });
  });

  describe('Allure behind it', () => {
    it('shows a check with its history, comparison and readable chart', async () => {
      await status('OCPBUGS-1010').click();
      await inAllure('13 more passed steps').waitFor();
      expect(await page.isVisible('main')).to.equal(false);
      expect(await allure.locator('#app').innerText()).to.match(/History\s*1[^]*expected\s+0,2\s+actual\s+\(missing\)/);
      await inAllure('Rollout of pool worker').click();
      const chart = allure.locator('#app img').last();
      await chart.evaluate((image) => image.decode());
      expect((await chart.boundingBox()).width).to.be.above(750);

      await inAllure('History').click();
      await allure.getByTestId('test-result-history-item').waitFor();
    });

    it('shows a flaky check as failed, with every attempt', async () => {
      expect(await card('OCPBUGS-1001').innerText()).to.match(
        /flaky[^]*Attempt 1 on aws failed[^]*Attempt 2 on aws passed/,
      );
      await status('OCPBUGS-1001').click();
      await inAllure('still counts as failed').waitFor();
      await inAllure('Retries').click();
      await allure.getByTestId('test-result-retries-item').nth(1).waitFor();
      await backToVerdict();
      await page.getByText('Attempt 2 on aws').first().click();
      await allure.getByTestId('test-result-status-passed').waitFor();
      await shown('OCPBUGS-1001');
      await page.goBack();
      await page.locator('h1').waitFor();
    });

    it('says of a link to a check of another run that it is one', async () => {
      await page.evaluate(`location.hash = '#${'0'.repeat(32)}/attachments'`);
      await page.getByText('a check of another run').waitFor();
      expect(await page.isVisible('h1')).to.equal(true);
      await status('OCPBUGS-1000').click();
      await shown('OCPBUGS-1000');
      expect(await page.isVisible('#rv-other-run')).to.equal(false);
    });

    it('forgets the cluster that was chosen in another report from the same host', async () => {
      const tab = await newTab(page.url().split('#')[0]);
      await tab.evaluate(() => localStorage.setItem('currentEnvironment', '"cluster-of-another-report"'));
      await tab.getByRole('link', { name: 'Allure report' }).click();
      const passRate = inAllure(/^[\d.]+%$|Failed to fetch/, tab.frameLocator('iframe'));
      expect(await passRate.textContent()).to.match(/^[\d.]+%$/);
      await tab.close();
    });

    it('separates regressions from cluster problems', () => {
      const { roots, nodes } = samples.pageData(at('page.html'), 'widgets/categories.json');
      expect(roots.map((id) => `${nodes[id].name}: ${nodes[id].statistic.total}`)).to.have.members([
        'Regressions: 4',
        'Cluster problems (could not tell): 3',
        'Informing bugs (do not block): 1',
        'Not verified (skipped): 26',
      ]);
    });

    it('gives each cluster its own history, also under a new name', () => {
      const { id } = samples
        .pageData(at('page.html'), 'widgets/environments.json')
        .find(({ name }) => name === 'azure');
      const [statuses]: any[] = Object.values(samples.pageData(at('page.html'), 'widgets/charts.json').byEnv[id]);
      expect(statuses.data[0].name).to.equal(nightlyBuild(1));
      expect(statuses.data[0].statistic).to.include({ total: 40, skipped: 9 });
    });

    it('gives trends without a second pass rate, and their builds on the first screen', async () => {
      expect(await page.textContent('#earlier li')).to.equal(
        `2026-02-28 02:00 UTC, build ${nightlyBuild(1)}: 94 passed, 26 skipped`,
      );
      await page.getByRole('link', { name: 'Trends' }).click();
      await inAllure('Status across reports').waitFor();
      expect(await allure.locator('#app').innerText()).not.to.match(/No history|%/);
    });

    it('opens a check after a search without loading anew', async () => {
      await page.getByRole('link', { name: 'Allure report' }).click();
      await allure.getByTestId('search-input').fill('OCPBUGS-1039');
      await inAllure('OCPBUGS-1010').waitFor({ state: 'detached' });
      await allure.locator('body').evaluate((body) => (body.dataset.before = 'yes'));
      await backToVerdict();
      await status('OCPBUGS-1000').click();
      await shown('OCPBUGS-1000');
      expect(await allure.locator('body').getAttribute('data-before')).to.equal('yes');
    });

    it('leaves the keys to the first screen, and gives the focus back', async () => {
      await card('OCPBUGS-1000').locator('.id a').focus();
      await page.keyboard.press('Tab');
      await page.keyboard.press('Enter');
      await shown('OCPBUGS-1000');
      await page.keyboard.press('Enter');
      await card('OCPBUGS-1000').locator('a.status:focus').waitFor();
      const before = await page.evaluate('scrollY');
      await page.keyboard.press('ArrowDown');
      await page.waitForFunction((y) => scrollY > y, before);
    });
  });

  it('shows the verdict while the download is paused, and the chosen check once it goes on', async () => {
    const tab = await newTab(`${base}/paused`, 'commit');
    await tab.locator('#rv-allure-source').waitFor({ state: 'attached' });
    await status('OCPBUGS-1000', tab).click();
    await tab.getByText('Loading the steps').waitFor();
    resume();
    await shown('OCPBUGS-1000', tab.frameLocator('iframe'));
    await tab.close();
  });

  it('holds no entity, and starts Allure only after its data', () => {
    expect(/&[#a-z0-9].{0,30}/i.exec(html)?.[0]).to.equal(undefined);
    const source = samples.allureSource(html);
    expect(source.indexOf('reverify.address.href')).to.be.above(source.lastIndexOf('allureReportDataReady = true'));
  });

  it('is safe and usable in Spyglass', async () => {
    const tab = await newTab(`${base}/spyglass`);
    const report = tab.frameLocator('iframe');
    const frame = report.frameLocator('iframe');
    const fits = () =>
      tab.waitForFunction(() => {
        const { contentDocument, clientHeight } = document.querySelector('iframe')!;
        return clientHeight >= 800 && contentDocument!.documentElement.scrollHeight <= clientHeight + 1;
      });
    await fits();
    expect(await card('OCPBUGS-1000', report).innerText()).to.include(longCause);
    expect(await card('BZ-3', report).locator('.cause').innerText()).to.include(hostileStart);
    const link = await report.getByText('informing until').getAttribute('href');
    expect([...new URL(link).searchParams.keys()]).to.deep.equal(['a', 'copy;']);

    await status('BZ-3', report).click();
    await inAllure('odd log', frame).click();
    await frame.getByTestId('code-attachment-content').getByText('<img src=x').waitFor();
    expect(await frame.getByTestId('test-result-error-message').first().innerText()).to.include(hostileStart);
    await fits();
    await inAllure('Attachments', frame).click();
    await tab.waitForFunction(() => frames[0]!.location.hash.endsWith('/attachments'));
    expect(await frame.locator('head meta[http-equiv=Content-Security-Policy]').count()).to.equal(1);

    await backToVerdict(report);
    await fits();
    for (const each of tab.frames()) {
      expect(await each.evaluate('[window.injected, document.querySelector("img[src=x]")]')).to.deep.equal([
        undefined,
        null,
      ]);
    }
    await tab.close();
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

  it('shows the verdict in a frame without scripts, and says why Allure cannot start in one without storage', async () => {
    const outer = await context.newPage();
    outer.setDefaultTimeout(90_000);
    await outer.setContent('<iframe id="a" sandbox></iframe><iframe id="b" sandbox="allow-scripts"></iframe>');
    const source = html.replace(/(id="rv-allure-source">)[^<]*/, '$1');
    await outer.locator('iframe').evaluateAll((all, text) => all.forEach((frame) => (frame.srcdoc = text)), source);
    expect(await outer.frameLocator('#a').locator('h1').innerText()).to.include('Do not ship');
    await outer.frameLocator('#b').locator('#rv-allure-source').waitFor({ state: 'attached' });
    await status('OCPBUGS-1000', outer.frameLocator('#b')).dispatchEvent('click');
    await outer.frameLocator('#b').getByText('Open this file in a tab of its own').waitFor();
    await outer.close();
  });
});
