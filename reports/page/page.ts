// reverify-summary.html: our first screen on top of Allure's report.
import { devNull, tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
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

async function runGenerator(job: GeneratorJob, startsLeft = 3): Promise<string> {
  const result = await execa(process.execPath, [fileURLToPath(new URL('generator.js', import.meta.url))], {
    input: JSON.stringify(job),
    // In its own process group, out of reach of the terminal's Ctrl-C.
    detached: true,
    // Allure reads CI variables and the git checkout around it, and would put them in the page.
    cwd: '/',
    extendEnv: false,
    // It also asks for a home as it loads, which throws for a user id that is not in /etc/passwd.
    env: { TMPDIR: tmpdir(), HOME: devNull },
    maxBuffer: 500_000_000,
    timeout: generatorTimeoutMs,
    reject: false,
  });
  // Between its fork and its move to a group of its own, a Ctrl-C still reaches it.
  if (result.signal === 'SIGINT' && startsLeft > 1) return runGenerator(job, startsLeft - 1);
  if (result.failed) throw new Error(`Allure could not build the page: ${result.stderr || result.shortMessage}`);
  return result.stdout;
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
