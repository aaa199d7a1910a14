// Run results to write reports from, and folders to write them to.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { noFindings, type CheckResult, type RunResult } from '../../core/scenario/result.ts';
import { openRunFolder } from '../../reports/index.ts';

export const t0 = Date.UTC(2026, 2, 1, 2);
export const minute = 60_000;
export const day = 1440 * minute;
export const hostile =
  '</script><img src=x onerror="window.injected=1"> ]]> &lt; &amp; & $& \u0000\u001b[31m\ud800\n```\n# big [a](http://b.invalid) *c*';

export const kubeletBug = {
  id: 'BZ-1779348',
  title: 'reservedSystemCPUs reaches the kubelet',
  component: 'Machine Config Operator',
  link: 'https://bugzilla.redhat.com/show_bug.cgi?id=1779348',
};

export const step = (name, more = {}): any => ({
  ...noFindings(),
  name,
  status: 'passed',
  startMs: t0,
  durationMs: 1500,
  ...more,
});

export const check = (more = {}): CheckResult => ({
  ...noFindings(),
  bug: kubeletBug.id,
  title: 'reserves exactly the requested CPUs',
  cluster: 'aws',
  optIn: false,
  status: 'passed',
  reason: '',
  stoppedIn: [],
  startMs: t0,
  durationMs: 14 * minute,
  ...more,
});

export const problem = (text, kind = 'other') => ({ kind, text });

/** A run on one cluster; its checks are moved to that cluster and that time. */
export function run({ name = 'aws', version = '4.20.0-0.nightly-1', platform = 'AWS', ...more }: any = {}): RunResult {
  const { checks = [check()], startMs = t0 } = more;
  return {
    startMs,
    durationMs: 20 * minute,
    finished: true,
    clusters: [{ name, version, platform, topology: 'HighlyAvailable', server: 'https://api.example.test:6443' }],
    bugs: [...new Set<string>(checks.map(({ bug }) => bug))].map((id) => ({ ...kubeletBug, id })),
    required: [],
    informing: [],
    restored: true,
    problems: [],
    warnings: [],
    ...more,
    checks: checks.map((each) => ({ ...each, cluster: name, startMs })),
  };
}

const nodeName = (index) => `ip-10-0-${128 + (index % 64)}-${index + 3}.ec2.internal`;

export function rollout(nodes): any {
  const wave = Math.ceil(nodes / 5);
  const rows = Array.from({ length: nodes }, (_, index) => {
    const startMs = t0 + (0.5 + Math.floor(index / wave) * 4) * minute + (index % 7) * 4000;
    const edges = [t0, startMs, startMs + minute + (index % 5) * 9000, startMs + 3.4 * minute, t0 + 22 * minute];
    const states = ['ready', 'cordoned', 'rebooting', index === 1 ? 'degraded' : 'updated'];
    const spans = states.map((state, nth) => ({ state, startMs: edges[nth], endMs: edges[nth + 1] }));
    return { label: nodeName(index), spans };
  });
  return { type: 'timeline', title: 'Rollout of pool worker', rows };
}

const points = (...pairs) => pairs.map(([seconds, value]) => ({ atMs: t0 + seconds * 1000, value }));

export const progress: any = {
  type: 'steps',
  title: 'Maintenance progress',
  unit: 'pods left',
  endMs: t0 + 100_000,
  series: [
    { name: 'really on the node', points: points([0, 8], [12, 6], [25, 5], [41, 2], [70, 0]) },
    { name: 'reported', points: points([0, 8], [14, 6], [62, 2], [74, 0]) },
  ],
  marks: [{ label: 'threshold: 30s without an update', atMs: t0 + 44_000 }],
};

/** The kubelet check with one step a node, failing on the node with the given index. */
export function kubeletCheck(nodes, failing = -1): CheckResult {
  const perNode = Array.from({ length: nodes }, (_, index) => {
    const holds = index !== failing;
    const actual = holds ? '0,2' : '(missing)';
    return step(nodeName(index), {
      status: holds ? 'passed' : 'failed',
      commands: [{ origin: 'ran', text: `oc debug node/${nodeName(index)} -- cat /host/etc/kubernetes/kubelet.conf` }],
      comparisons: [{ subject: 'kubelet.conf reservedSystemCPUs', expected: '0,2', actual, holds }],
      attachments: [
        {
          name: 'kubelet.conf',
          mediaType: 'application/yaml',
          content: `maxPods: 250\nreservedSystemCPUs: ${actual}\n`,
          excerpt: `reservedSystemCPUs: ${actual}`,
        },
      ],
    });
  });
  const status = failing < 0 ? 'passed' : 'failed';
  return check({
    status,
    reason: failing < 0 ? '' : `${nodeName(failing)}: expected reservedSystemCPUs to be "0,2", but it is missing.`,
    stoppedIn: failing < 0 ? [] : ['Inspect each node', nodeName(failing)],
    notes: ['The rollout took 22m.'],
    steps: [
      step('Label the pool', { commands: [{ origin: 'equivalent', text: 'oc label mcp worker custom-kubelet=a' }] }),
      step('Wait for the rolling update', { durationMs: 13 * minute, charts: [rollout(nodes)] }),
      step('Inspect each node', { status, steps: perNode }),
    ],
  });
}

const components = ['Machine Config Operator', 'kube-apiserver', 'Node', 'Cloud Compute', 'Hive', 'Installer', 'etcd'];
export const nightlyBuild = (daysAgo) => `4.20.0-0.nightly-2026-02-${28 - daysAgo}-020000`;

/** A green merge on three clusters, with four checks at a time. One bug in three applies to a single platform. */
export function nightly(bugCount, daysAgo = 0): RunResult {
  const startMs = t0 - daysAgo * day;
  const clusters = ['AWS', 'Azure', 'OpenStack'].flatMap(
    (platform) => run({ name: platform.toLowerCase(), platform, version: nightlyBuild(daysAgo) }).clusters,
  );
  const bugs = Array.from({ length: bugCount }, (_, index) => ({
    id: `OCPBUGS-${1000 + index}`,
    title: `${kubeletBug.title}, case ${index}`,
    component: components[index % components.length]!,
    link: `https://tracker.example.test/browse/OCPBUGS-${1000 + index}`,
  }));
  const checks = clusters.flatMap(({ name, platform }, nth) => {
    const freeAtMs = [startMs, startMs, startMs, startMs];
    return bugs.map(({ id }, index) => {
      const common = { bug: id, cluster: name, startMs: freeAtMs[index % 4] };
      if (index % 3 === 2 && index % 9 !== nth * 3 + 2)
        return check({ ...common, status: 'skipped', reason: `It does not apply to ${platform}.`, durationMs: 0 });
      const durationMs = (index % 10 === 0 ? 9 : 1 + (index % 3)) * minute;
      freeAtMs[index % 4]! += durationMs;
      return check({ ...common, durationMs });
    });
  });
  return { ...run({ startMs }), clusters, bugs, checks };
}

export const longCause = [
  'Pool worker did not finish rolling out 99-worker-generated-kubelet within 20m.',
  '  2 of 3 nodes updated; ip-10-0-147-46.ec2.internal has been draining for 14m, and its daemon says: error: <nil>.',
  '  Pod shop/db-0 cannot be evicted: PodDisruptionBudget shop/db allows 0 disruptions.',
].join('\n');

/** The nightly with one of each kind of trouble, all on `aws`. It needs 20 bugs or more. */
export function badNightly(bugCount): RunResult {
  const result = nightly(bugCount);
  const change = (index, more): CheckResult => Object.assign(result.checks[index]!, more);
  const trend = (daysBad, flips) => ({
    standing: daysBad > 0,
    lastGoodBuild: nightlyBuild(daysBad + 1),
    lastGoodDate: `2026-02-${27 - daysBad}`,
    firstBadBuild: nightlyBuild(daysBad),
    firstBadDate: `2026-02-${28 - daysBad}`,
    flips,
  });
  const runAgain = (first: CheckResult): CheckResult[] => [
    { ...first },
    { ...first, status: 'passed', reason: '', startMs: t0 + 30 * minute },
  ];

  change(0, { status: 'failed', reason: longCause, trend: trend(3, 5) });
  const flaky = change(1, { status: 'failed', reason: 'The event was refused by the quota.' });
  change(1, { flaky: true, attempts: runAgain(flaky) });
  const attempts = runAgain(change(3, { status: 'broken', reason: 'The API did not answer.' }));
  change(3, { ...attempts[1], attempts });
  const { status, reason, stoppedIn, steps } = kubeletCheck(20, 10);
  change(10, { status, reason, stoppedIn, steps, trend: trend(0, 1) });
  for (const index of [12, 13, 15])
    change(index, { status: 'broken', reason: 'ClusterOperator ingress is unavailable.' });
  change(16, { status: 'failed', reason: 'The taint is still there.' });
  result.informing = [{ bug: 'OCPBUGS-1016', link: 'https://example.test/?a=1&copy;=2', until: '2030-01-01' }];
  result.clusterChanges = [
    {
      subject: 'ClusterOperator ingress',
      state: 'unavailable',
      detail: 'No router is ready.',
      endMs: t0 + 14 * minute,
      startMs: t0 + 5 * minute,
    },
    {
      subject: 'Node ip-10-0-147-46',
      state: 'not ready',
      detail: 'Kubelet stopped posting.',
      startMs: t0 + 25 * minute,
    },
  ].map((each) => ({ ...each, cluster: 'aws' }));
  return result;
}

/** Registers its own removal, so call it while a suite is being declared. */
export function scratch(): (...names: string[]) => string {
  let root: string | undefined;
  after(() => root && rmSync(root, { recursive: true, force: true }));
  return (...names) => join((root ??= mkdtempSync(join(tmpdir(), 'reverify-reports-'))), ...names);
}

export async function written(dir: string, result: RunResult): Promise<string> {
  await (await openRunFolder(dir)).writeResults(result);
  return dir;
}

export const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
export const readJson = (...path: string[]) => JSON.parse(read(...path));

export const allureResultsIn = (dir: string) =>
  readdirSync(join(dir, 'allure-results'))
    .filter((name) => name.endsWith('-result.json'))
    .map((name) => readJson(dir, 'allure-results', name));

/** Allure's own page, which is packed inside ours. */
export const allureSource = (html: string): string =>
  gunzipSync(Buffer.from(/id="rv-allure-source">([^<]*)/.exec(html)![1]!, 'base64')).toString();

/** A data file that Allure embedded in the page. */
export function pageData(page: string, name: string): any {
  const base64 = allureSource(read(page))
    .split(`d(${JSON.stringify(name)},"`)[1]!
    .split('"')[0]!;
  return JSON.parse(Buffer.from(base64, 'base64').toString());
}

export const refusal = (attempt: Promise<unknown>): Promise<Error> =>
  attempt.then(
    () => Promise.reject(new Error('It was not refused')),
    (error) => error,
  );

export const program = (name: string) => fileURLToPath(new URL(`programs/${name}`, import.meta.url));
export const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
