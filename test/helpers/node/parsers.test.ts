import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { isOlderThan } from '../../../core/cluster/identity.ts';
import { parseQuantity } from '../../../core/cluster/quantity.ts';
import { parseCpuSet } from '../../../helpers/node/cpu-set.ts';
import { excerptOf, parseKubeletConf } from '../../../helpers/node/kubelet-conf.ts';
import { parseKubeletJournal } from '../../../helpers/node/kubelet-journal.ts';
import { largerMemoryReservation, reservableCpus } from '../../../helpers/node/reservations.ts';
import { Inconclusive } from '../../../core/scenario/outcomes.ts';
import { useUpstream } from '../../support/cli.ts';

const seeded = { seed: 1779348, numRuns: 300 };
const cpuSets = fc.uniqueArray(fc.nat(40), { minLength: 1 }).map((cpus) => cpus.sort((a, b) => a - b));

/** As the kernel and the kubelet print a set: runs become ranges. */
function printed(cpus: number[]) {
  const starts = cpus.filter((cpu) => !cpus.includes(cpu - 1));
  const ends = cpus.filter((cpu) => !cpus.includes(cpu + 1));
  return starts.map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`)).join();
}

describe('CPU sets', () => {
  it('are the same set however they are written', () => {
    fc.assert(
      fc.property(cpuSets, (cpus) => {
        for (const text of [printed(cpus), cpus.toReversed().join(', '), `${printed(cpus)},${cpus[0]}\n`])
          expect(parseCpuSet(text)).to.deep.equal(cpus);
      }),
      seeded,
    );
  });

  it('refuse what is not a list', () => {
    for (const text of ['a', '1,', '3-1', '-1', '1-', '1.5', '0-99999999999'])
      expect(() => parseCpuSet(text), text).to.throw(Inconclusive);
  });

  it('are reserved only where every node has them and keeps one', () => {
    const node = (cpu: number, architecture = 'amd64'): any => ({
      status: { capacity: { cpu: String(cpu) }, nodeInfo: { architecture } },
    });
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 2, max: 8 }), { minLength: 1 }), (counts) => {
        expect(
          reservableCpus(
            counts.map((count) => node(count)),
            '0,2',
          ),
        ).to.deep.equal(Math.min(...counts) > 2 ? [0, 2] : [0]);
      }),
      seeded,
    );
    expect(reservableCpus([node(16, 'ppc64le')], '0,2')).to.deep.equal([0]);
  });
});

describe('quantities', () => {
  it('agree across their spellings', () => {
    fc.assert(
      fc.property(fc.nat(1e6), (count) => {
        expect(parseQuantity(`${count}m`)).to.equal(count / 1000);
        expect([`${count}k`, `${count}e3`, `${count}E+3`, `${count}000`].map(parseQuantity)).to.deep.equal(
          Array(4).fill(count * 1000),
        );
        expect([`${count * 1024}Ki`, `${count}Mi`].map(parseQuantity)).to.deep.equal(Array(2).fill(count * 2 ** 20));
      }),
      seeded,
    );
    expect(['1.5Gi', '.5', '2E'].map(parseQuantity)).to.deep.equal([1.5 * 2 ** 30, 0.5, 2e18]);
  });

  it('refuse what Kubernetes refuses', () => {
    for (const text of ['', '1K', '1 Gi', '1GB', 'Mi', '1e', undefined])
      expect(() => parseQuantity(text), text).to.throw(Inconclusive);
  });
});

describe('a larger memory reservation', () => {
  it('does not reserve huge pages a second time', () => {
    const status = { capacity: { memory: '64Gi', 'hugepages-1Gi': '32Gi' }, allocatable: { memory: '31Gi' } };
    expect(largerMemoryReservation([{ status } as any])).to.equal('1280Mi');
  });
});

describe('releases', () => {
  it('compare as numbers, by major and minor', () => {
    expect(
      ['3.11', '4.6', '4.7', '4.10', '5.0', undefined].map((release) => isOlderThan({ release }, '4.7')),
    ).to.deep.equal([true, true, false, false, false, false]);
  });
});

describe("the kubelet's journal", () => {
  const line = (pid: number, text: string) =>
    `Jan 02 03:04:05 n tag[${pid}]: I0102 03:04:05.123456 ${String(pid).padStart(7)} x.go:1] ${text}`;
  const overwrite = 'Option --reserved-cpus is specified, it will overwrite the cpu setting in';
  const start = (pid: number, cpus: number[] | undefined, structured: boolean) => {
    const reserving = (set: number[]) =>
      structured
        ? [
            `"${overwrite} KubeReserved and SystemReserved" kubeReserved=null`,
            `"Reserved CPUs not available for exclusive assignment" reservedSize=${set.length} reserved="${printed(set)}" reservedPhysicalCPUs="0-63"`,
          ]
        : [
            `${overwrite} KubeReserved="map[]"`,
            `[cpumanager] reserved ${set.length} CPUs ("${printed(set)}") not available for exclusive assignment`,
          ];
    return [
      'FLAG: --reserved-cpus=""',
      ...(cpus ? reserving(cpus) : []),
      structured ? '"Started kubelet"' : 'Started kubelet',
    ].map((text) => line(pid, text));
  };

  it('tells of the last start only, in either style and amid any noise', () => {
    const starts = fc.array(fc.option(cpuSets, { nil: undefined }), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(starts, fc.boolean(), fc.string(), (sets, structured, noise) => {
        const journal = sets
          .flatMap((cpus, index) => start(100 + index, cpus, structured))
          .join(`\n${line(7, noise)}\n`);
        expect(parseKubeletJournal(journal)).to.deep.include({
          started: true,
          overwroteCpuSetting: !!sets.at(-1),
          reservedCpus: sets.at(-1),
        });
      }),
      seeded,
    );
  });

  const exit = '"command failed" err="failed to run Kubelet"';
  const running = start(5, [0], true);
  for (const [name, lines, failure] of [
    ['its own last words', [...running, line(5, exit)], line(5, exit)],
    ['not those before a later start', [line(5, exit), ...running], undefined],
    ["not a volume's", [...running, line(5, 'mount command failed, status: Failure')], undefined],
    [
      "not a pod's, in a status patch",
      [...running, line(5, `"Failed to update status" err="${line(1, exit)}"`)],
      undefined,
    ],
    [
      'nor on a further line',
      [...running, `Jan 02 03:04:05 n tag[5]: \tE0102 03:04:05.1 1 run.go:1] ${exit}`],
      undefined,
    ],
  ] as const) {
    it(`takes for its exit ${name}`, () =>
      expect(parseKubeletJournal(lines.join('\n'))).to.deep.include({ started: true, reservedCpus: [0], failure }));
  }

  it('shows no start when it is empty', () =>
    expect(parseKubeletJournal('-- No entries --\n').started).to.equal(false));
});

describe('kubelet.conf', () => {
  it('is refused when it is something else', () => {
    for (const text of ['', 'cat: no such file', '{"kind":'])
      expect(() => parseKubeletConf(text, 'n')).to.throw(Inconclusive, /of n is not/);
  });

  it('is quoted as it is spelled', () => {
    expect(excerptOf('{"a":"0,2","b":5}', ['a', 'b', 'c'])).to.equal('"a":"0,2"\n"b":5\n(no c)');
    expect(excerptOf('ba: 1\na: 0,2\n', ['a'])).to.equal('a: 0,2');
  });
});

describe('files of real kubelets and controllers', () => {
  const upstream = useUpstream();
  const read = (...path: string[]) => readFileSync(join(upstream, ...path), 'utf8');

  it('are read, every one in kubelet/', () => {
    const reserved = { started: true, overwroteCpuSetting: true, reservedCpus: [0] };
    const readers = {
      'kubelet-1.17-reserved-0.journal': (text) =>
        expect(parseKubeletJournal(text)).to.deep.include({ ...reserved, failure: undefined }),
      'kubelet-1.34-reserved-0.journal': (text) =>
        expect(parseKubeletJournal(text)).to.deep.include({ ...reserved, failure: undefined }),
      'kubelet-1.34-cpu-not-online.journal': (text) =>
        expect(parseKubeletJournal(text).failure).to.include('not a subset of online-cpus'),
      'kubelet-1.34-stale-cpu-manager-state.journal': (text) =>
        expect(parseKubeletJournal(text).failure).to.include('could not restore state'),
      'kubelet-1.34-reserved-0.configz.json': (text) => {
        const conf = parseKubeletConf(
          JSON.stringify({ kind: 'KubeletConfiguration', ...JSON.parse(text).kubeletconfig }),
          'configz',
        );
        expect(parseCpuSet(conf.reservedSystemCPUs as string)).to.deep.equal(
          parseKubeletJournal(read('kubelet', 'kubelet-1.34-reserved-0.journal')).reservedCpus,
        );
      },
    };
    expect(readdirSync(join(upstream, 'kubelet'))).to.have.members(Object.keys(readers));
    for (const [name, reader] of Object.entries(readers)) reader(read('kubelet', name));
  });

  it('show the three settings only in the fixed kubelet.conf files', () => {
    const names = readdirSync(join(upstream, 'traces')).filter((name) => name.endsWith('.conf'));
    expect(names).to.have.length(6);
    for (const name of names) {
      const conf = parseKubeletConf(read('traces', name), name);
      expect(conf.reservedSystemCPUs, name).to.equal(/buggy|before/.test(name) ? undefined : '0,2');
      expect(conf.cpuManagerPolicy === 'static' && conf.cpuManagerReconcilePeriod === '5s', name).to.equal(
        name.includes('after'),
      );
    }
  });
});
