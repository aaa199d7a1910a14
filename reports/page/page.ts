// reverify-summary.html: our first screen on top of Allure's report.
import { once } from 'node:events';
import { devNull, tmpdir } from 'node:os';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../helpers/scenario/outcomes.ts';
import type { RunResult } from '../../helpers/scenario/result.ts';
import type { AllureResults } from '../allure/results.ts';
import type { HistoryEntry } from '../merge/history.ts';
import { firstScreen } from './first-screen.ts';
import { generatorJob, type GeneratorJob } from './job.ts';
import { routeScript, styles } from './styles.ts';

const generatorTimeoutMs = 120_000;
const analytics = /<script async src="https:\/\/www\.googletagmanager\.com[^>]*><\/script>\s*<script>[^]*?<\/script>/;

/** Holds even if Allure or an attachment refers to something remote. */
const offlinePolicy = `<meta http-equiv="Content-Security-Policy" content="default-src 'unsafe-inline' 'unsafe-eval' data: blob:">`;

/** In a thread, since a child process gets the terminal's Ctrl-C until it has left our process group. */
async function runGenerator(job: GeneratorJob): Promise<string> {
  const generator = new Worker(new URL('generator.js', import.meta.url), {
    workerData: job,
    // Allure would put CI variables in the page, and what a git on the PATH says of the checkout around it.
    env: { TMPDIR: tmpdir(), PATH: devNull },
    execArgv: [],
    // Some 25 MB less at the peak, and no slower.
    resourceLimits: { maxYoungGenerationSizeMb: 3 },
  });
  const tooSlow = setTimeout(() => void generator.terminate(), generatorTimeoutMs);
  let page: string | undefined;
  generator.on('message', (html: string) => (page = html));
  try {
    await once(generator, 'exit');
  } catch (cause) {
    throw new Error(`Allure could not build the page: ${messageOf(cause)}`, { cause });
  } finally {
    clearTimeout(tooSlow);
  }
  if (page === undefined) throw new Error(`Allure gave up on the page, or took over ${generatorTimeoutMs / 1000} s.`);
  return page;
}

function insertAfter(html: string, tag: string, addition: string): string {
  if (!html.includes(tag)) throw new Error(`Allure's page has no ${tag}`);
  return html.replace(tag, () => tag + addition);
}

/** Reads `run` before it returns, so the caller may go on changing it. */
export async function renderPage(run: RunResult, allure: AllureResults, past: HistoryEntry[]): Promise<string> {
  const summary = firstScreen(run, allure.results);
  const html = (await runGenerator(generatorJob(run, allure, past))).replace(analytics, '');
  const withHead = insertAfter(html, '<meta charset="utf-8">', `${offlinePolicy}<style>${styles}</style>`);
  return insertAfter(withHead, '<body>', `${summary}<script>${routeScript}</script>`);
}
