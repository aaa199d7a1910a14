// What Allure needs to build the page: results, environments, categories and history.
import type { TestResult } from 'allure-js-commons';
import type { RunResult } from '../../core/scenario/result.ts';
import { groupBy } from '../../core/scenario/verdict.ts';
import { testCaseIdOf } from '../allure/files.ts';
import type { AllureResults } from '../allure/results.ts';
import { successorOf, type HistoryEntry } from '../history/history.ts';
import { buildsOf, claimName, clustersOf } from '../run-facts.ts';
import { md5, oneLine, shorten } from '../text.ts';

export interface GeneratorJob {
  name: string;
  files: AllureResults['attachments'];
  environments: Record<string, { name: string; variables: Record<string, string> }>;
  categories: object[];
  history: HistoryPoint[];
  options: object;
}

interface HistoryPoint {
  uuid: string;
  /** The build. */
  name: string;
  timestamp: number;
  knownTestCaseIds: string[];
  testResults: object;
}

const categories = [
  {
    name: 'Informing bugs (do not block)',
    matchers: { statuses: ['failed', 'broken'], labels: { gate: 'informing' } },
  },
  { name: 'Regressions', matchers: { statuses: ['failed'] } },
  { name: 'Cluster problems (could not tell)', matchers: { statuses: ['broken'] } },
  { name: 'Not verified (skipped)', matchers: { statuses: ['skipped'] } },
].map((category, index) => ({ id: `category-${index}`, ...category, groupByMessage: true, groupEnvironments: false }));

const options = {
  singleFile: true,
  reportLanguage: 'en',
  groupBy: ['suite'],
  sections: ['charts'],
  // No 'currentStatus': it counts a skip against the pass rate, which the report's header does not.
  charts: [
    { type: 'statusDynamics', title: 'Status across reports' },
    { type: 'durationDynamics', title: 'Duration across reports' },
  ],
};

const environmentId = (cluster: string): string => `cluster-${md5(cluster)}`;

/** The id under which the page shows a result. */
export function pageIdOf(result: TestResult): string {
  return md5(result.uuid);
}

/** Allure takes at most 64 characters and nothing like a path, and keeps `default` for itself. */
function environmentsOf(run: RunResult): GeneratorJob['environments'] {
  const taken = new Set(['default', '', '.', '..']);
  return Object.fromEntries(
    clustersOf(run).map(({ name, version, platform, topology }) => [
      environmentId(name),
      {
        name: claimName(shorten(oneLine(name).replace(/[/\\]/g, '-'), 56), taken),
        variables: { Build: oneLine(version), Platform: oneLine(platform), Topology: oneLine(topology) },
      },
    ]),
  );
}

function historyPoint(entry: HistoryEntry, run: RunResult, environments: GeneratorJob['environments']): HistoryPoint {
  // One check stands for its cluster, so the search for successors does not grow with the checks.
  const samples = [...groupBy(entry.checks, ({ cluster }) => cluster).values()].map(([first]) => first);
  const successors = new Map(
    samples.map((past) => [past.cluster, successorOf(past, { ...entry, checks: samples }, run)]),
  );
  const results = entry.checks.map((check) => {
    const cluster = successors.get(check.cluster)?.name ?? check.cluster;
    // Allure 3 ignores a result's own historyId, and derives this from its test case and its parameters.
    const historyId = `${md5(testCaseIdOf(check))}.${md5(`cluster:${oneLine(cluster)}`)}`;
    const { title: name, status, startMs: start, durationMs: duration } = check;
    const environment = environments[environmentId(cluster)]?.name;
    const result = { id: md5(historyId + start), historyId, name, status, start, stop: start + duration, duration };
    return [historyId, { ...result, environment, labels: [], url: '' }] as const;
  });
  return {
    uuid: md5(JSON.stringify(entry)),
    name: oneLine([...new Set(entry.checks.map(({ build }) => build))].join(', ')),
    timestamp: entry.startMs,
    knownTestCaseIds: [...new Set(entry.checks.map((check) => md5(testCaseIdOf(check))))],
    testResults: Object.fromEntries(results),
  };
}

export function generatorJob(run: RunResult, allure: AllureResults, past: HistoryEntry[]): GeneratorJob {
  const environments = environmentsOf(run);
  const files = new Map(allure.attachments);
  for (const check of run.checks) {
    for (const result of [...(check.attempts ?? []), check].flatMap((each) => allure.results.get(each) ?? [])) {
      const labels = [
        // An id from a spec would replace the test case's, and two checks that share one would pass for retries.
        ...result.labels.filter(({ name }) => !['ALLURE_ID', 'AS_ID', '_environment'].includes(name)),
        { name: '_environment', value: environmentId(check.cluster) },
      ];
      files.set(`${result.uuid}-result.json`, JSON.stringify({ ...result, labels }));
    }
  }
  return {
    name: oneLine(`reverify ${buildsOf(run).join(', ')}`),
    files,
    environments,
    categories,
    history: past.map((entry) => historyPoint(entry, run, environments)),
    options,
  };
}
