import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { DrainLog } from '../../../helpers/maintenance/drain-log.ts';
import { judgeFirstRefresh } from '../../../helpers/maintenance/first-refresh.ts';
import {
  consolePercentage,
  longestGapMs,
  progressChart,
  progressLines,
} from '../../../helpers/maintenance/progress.ts';
import { Inconclusive } from '../../../core/scenario/outcomes.ts';
import { useUpstream } from '../../support/cli.ts';

const limitMs = 45_000;
const name = 'nm-worker-0';

/** A line of a recording. `since` is the earliest that it may have happened, where that is not `t`. */
type Line = { t: number; since?: number; type: string; object: any };

/** Feeds the log as the live check does, asking after every line and at the deadline, and stops at the first verdict. */
function replay(lines: Line[], cast = { early: 'early', holder: 'holder' }) {
  const podsAtStart = lines.filter(({ type, object }) => type === 'ADDED' && object.kind === 'Pod');
  const log = new DrainLog(
    name,
    podsAtStart.map(({ object }) => object),
  );
  let judged: any;
  const ask = (completeToMs: number) => {
    const { opening } = log;
    if (opening && (judged?.verdict ?? 'awaited') === 'awaited')
      judged = judgeFirstRefresh(log, { ...cast, opening, limitMs, completeToMs });
  };
  for (const { t, since = t, type, object } of lines) {
    if (log.opening && since > log.opening.atMs + limitMs) ask(log.opening.atMs + limitMs);
    const sighting = { object, deleted: type === 'DELETED', atMs: t, notBeforeMs: since };
    if (object.kind === 'Pod') log.sawPod(sighting);
    if (object.kind === 'NodeMaintenance') log.sawMaintenance(sighting);
    ask(since);
  }
  ask(Infinity);
  return { ...judged, log };
}

describe('the first refresh of pendingPods', () => {
  const pod = (t: number, type: string, podName: string, metadata = {}): Line => ({
    t: t * 1000,
    type,
    object: { kind: 'Pod', metadata: { name: podName, uid: podName, ...metadata } },
  });
  const status = (t: number, pendingPods: string[], { since = t, metadata = {}, ...more }: any = {}): Line => ({
    t: t * 1000,
    since: since * 1000,
    type: 'MODIFIED',
    object: {
      kind: 'NodeMaintenance',
      metadata: { name, ...metadata },
      spec: { nodeName: 'worker-0' },
      status: { phase: 'Running', evictionPods: 2, pendingPods, ...more },
    },
  });
  const both = ['early', 'holder'];
  const workload = both.map((podName) => pod(0, 'ADDED', podName));
  const opening = status(0, both);
  const earlyLeaves = pod(5, 'DELETED', 'early');
  const drain = (...lines: Line[]) => replay([...workload, ...lines]);

  it('is timely up to the limit, and stale beyond it', () => {
    expect(drain(opening, earlyLeaves, status(45, ['holder']))).to.include({ verdict: 'timely', afterMs: 45_000 });
    expect(drain(opening, earlyLeaves, status(45.1, ['holder']))).to.include({
      verdict: 'stale',
      state: 'pendingPods lists early, holder, which the console shows as 0%; early left after 5s',
    });
  });

  it('is stale when a new status still lists the pod that left', () => {
    expect(drain(opening, earlyLeaves, status(30, both, { lastError: 'timed out' })).verdict).to.equal('stale');
  });

  it("is timely when the status is seen before the pod's departure", () => {
    expect(drain(opening, status(30, ['holder']), pod(31, 'DELETED', 'early')).verdict).to.equal('timely');
  });

  it('is timely when seen late, if even the longest possible time is within the limit', () => {
    const lines = [status(4, both, { since: 0 }), earlyLeaves, status(44, ['holder'], { since: 4 })];
    expect(drain(...lines).verdict).to.equal('timely');
  });

  const inconclusive: Record<string, [Line[], string]> = {
    'a late first status makes a slow refresh look quick': [
      [earlyLeaves, status(25, both, { since: 0 }), status(60, ['holder'])],
      'between 35s and 1m',
    ],
    'a quick refresh is seen only after the limit': [
      [opening, earlyLeaves, status(70, ['holder'], { since: 10 })],
      'between 10s and 1m 10s',
    ],
    'the first status was missed': [[earlyLeaves, status(40, ['holder'], { since: 0 })], 'does not list both'],
    'the early pod is never evicted': [[opening], 'early was not evicted within 15s'],
    'the status drops a pod that has not left': [[opening, status(30, ['holder'])], 'early was not evicted'],
    'the pass began late': [
      [opening, pod(20, 'DELETED', 'early'), status(50, ['holder'])],
      'early was not evicted within 15s',
    ],
    'the early pod outlasts the first pass': [
      [opening, pod(1, 'MODIFIED', 'early', { deletionTimestamp: 'now' }), pod(35, 'DELETED', 'early')],
      'early was not gone within 22.5s',
    ],
    'the held pod leaves': [[opening, earlyLeaves, pod(9, 'DELETED', 'holder')], 'holder left although it was held'],
    'the maintenance fails': [
      [opening, status(3, both, { phase: 'Failed', lastError: 'no lease' })],
      'became Failed before its first refresh. no lease',
    ],
    'someone deletes it': [[opening, status(3, both, { metadata: { deletionTimestamp: 'now' } })], 'was deleted'],
    'someone edits it': [[opening, status(3, both, { metadata: { labels: { a: 'b' } } })], 'Someone else edited'],
    'another maintenance begins': [
      [opening, status(3, [], { metadata: { name: 'theirs' } })],
      'Another maintenance is under way: NodeMaintenance theirs',
    ],
  };
  for (const [when, [lines, reason]] of Object.entries(inconclusive))
    it(`cannot be judged when ${when}`, () => void expect(() => drain(...lines)).to.throw(Inconclusive, reason));

  it('is tabled and charted beside the pods that really left, without those of DaemonSets', () => {
    const agent = pod(0, 'ADDED', 'agent', { ownerReferences: [{ kind: 'DaemonSet' }] });
    const { log } = drain(agent, opening, earlyLeaves, status(30, ['holder']), status(31, ['holder']));
    expect(progressLines(log, 0).map((line) => line.trim().split(/ {2,}/))).to.deep.equal([
      ['AFTER', 'PHASE', 'CONSOLE', 'REALLY LEFT', 'PENDING PODS'],
      ['0.0s', 'Running', '0%', '0 of 2', 'early, holder'],
      ['5.0s', '1 of 2', '(early left)'],
      ['30.0s', 'Running', '50%', '1 of 2', 'holder'],
    ]);
    const { series, marks } = progressChart(log, 0, 40_000, limitMs);
    expect(series.map(({ points }) => points.at(-1))).to.deep.equal([
      { atMs: 30_000, value: 50 },
      { atMs: 5000, value: 50 },
    ]);
    expect(marks).to.deep.equal([{ label: 'Threshold, 45s', atMs: 45_000 }]);
    expect([longestGapMs(log, 40_000), longestGapMs(log, 100_000)]).to.deep.equal([30_000, 70_000]);
  });

  it("follows the console's percentage at its edges", () => {
    const statuses = [undefined, {}, { evictionPods: 4 }, { evictionPods: 1, pendingPods: both }];
    expect(statuses.map(consolePercentage)).to.deep.equal([0, 100, 100, 0]);
  });
});

describe('the first refresh, on recordings of the real operator', () => {
  const upstream = useUpstream();
  const recording = (file: string): Line[] =>
    readFileSync(join(upstream, 'traces', `nmo-${file}.jsonl`), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const slow = { early: 'slow-5', holder: 'slow-100' };

  for (const probe of ['probe-grace', 'probe-pdb'])
    it(`fails v0.4.0 on ${probe}`, () => void expect(replay(recording(`v0.4.0-${probe}`)).verdict).to.equal('stale'));

  for (const version of ['v0.7.0', 'main']) {
    for (const probe of ['probe-grace', 'probe-pdb', 'probe-60pods']) {
      it(`passes ${version} on ${probe}`, () => {
        const { verdict, afterMs } = replay(recording(`${version}-${probe}`));
        expect(verdict).to.equal('timely');
        expect(afterMs).to.be.within(30_000, 34_000);
      });
    }
  }

  for (const [file, cast] of [['main-slow-lost-update', slow], ['main-long']] as const) {
    it(`passes ${file}, and measures its lost refresh`, () => {
      const { verdict, log } = replay(recording(file), cast);
      expect(verdict).to.equal('timely');
      expect(longestGapMs(log, 0)).to.be.within(60_000, 61_000);
    });
  }

  for (const [file, reason, cast] of [
    ['main-edited-mid-drain', 'Someone else edited'],
    ['main-two-nodes', 'Another maintenance', { early: 'worker-0-p5', holder: 'worker-0-p125' }],
  ] as const) {
    it(`does not judge ${file}`, () => {
      expect(() => replay(recording(file), cast)).to.throw(Inconclusive, reason);
    });
  }
});
