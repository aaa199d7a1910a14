import { expect } from 'chai';
import { emptyPool, poolToReconfigure } from '../../../helpers/machine-config/index.ts';
import { waitForAcceptance } from '../../../helpers/machine-config/acceptance.ts';
import { Pool } from '../../../helpers/machine-config/pool.ts';
import { assumeInForce, assumeNodeStays } from '../../../helpers/machine-config/premises.ts';
import { waitForRollout } from '../../../helpers/machine-config/rollout.ts';
import { cpusOfGuaranteedPod } from '../../../helpers/node/pinning.ts';
import { messageOf, statusOf } from '../../../core/scenario/outcomes.ts';
import { group, kubeletConfig, machineConfig, node, object, onMock, pool, usual } from '../../support/pools.ts';

const outcomeOf = (work: Promise<unknown>) =>
  work.then(
    () => 'runs',
    (error) => `${statusOf(error)}: ${messageOf(error)}`,
  );
const lapsesIn = async (scope) =>
  (await Promise.all([...scope.premises.values()].map((look) => look()))).filter(Boolean).join('\n');
const withMetadata = (given, more) => ({ ...given, metadata: { ...given.metadata, ...more } });
const sourced = (...names: string[]) =>
  pool('worker', { configuration: { name: 'rendered-worker', source: names.map((name) => ({ name })) } });

describe('what is known before a pool is changed', () => {
  const policy = (...files: [string, string][]) =>
    object('operator.openshift.io/v1', 'MachineConfiguration', 'cluster', {
      spec: { nodeDisruptionPolicy: { files: files.map(([path, type]) => ({ path, actions: [{ type }] })) } },
    });
  const noLogs = [
    sourced('99-worker-generated-kubelet'),
    withMetadata(kubeletConfig('hardening', 'worker', { enableDebuggingHandlers: false }), {
      finalizers: ['99-worker-generated-kubelet'],
    }),
  ];
  const layered = node('w1', ['worker'], {
    more: { [`${group}/currentImage`]: 'os:1', [`${group}/desiredImage`]: 'os:1' },
  });
  const osConfig = object(`${group}/v1alpha1`, 'MachineOSConfig', 'drivers', {
    spec: { machineConfigPool: { name: 'worker' } },
  });
  const conf = '/etc/kubernetes/kubelet.conf';
  const cases: [string, { more?: object[]; need?: any; pool?: string; denied?: RegExp }, RegExp][] = [
    ['a layered node', { more: [layered] }, /^skipped: Pool worker boots .*os:1.*--pool/],
    ['an image that is still being built', { more: [osConfig] }, /^skipped: .*MachineOSConfig drivers/],
    ['the whole layered pool loses nothing', { more: [layered], pool: 'worker' }, /^runs$/],
    ['a policy for kubelet.conf', { more: [policy([conf, 'Restart'])] }, /^skipped: .*Restart instead of Reboot/],
    ['one for its folder', { more: [policy(['/etc/kubernetes', 'None'])] }, /^skipped: .*None instead of Reboot/],
    ['a closer one that reboots', { more: [policy(['/etc', 'None'], [conf, 'Reboot'])] }, /^runs$/],
    ['one for another file', { more: [policy(['/etc/kubernetes/kubelet', 'None'])] }, /^runs$/],
    [
      'no log endpoint',
      { more: noLogs, need: poolToReconfigure({ readsLogs: true }) },
      /^skipped: KubeletConfig hardening/,
    ],
    ['which not every check needs', { more: noLogs }, /^runs$/],
    [
      'a webhook against new pools',
      { need: emptyPool(), denied: /pools\?dryRun/ },
      /^skipped: .*create a MachineConfigPool/,
    ],
    [
      'one against edits of pools',
      { pool: 'worker', denied: /worker\?dryRun/ },
      /^skipped: .*edit MachineConfigPool worker/,
    ],
    ['one against KubeletConfigs', { denied: /kubeletconfigs\?dryRun/ }, /^skipped: .*create a KubeletConfig/],
  ];
  for (const [name, { more = [], need = poolToReconfigure(), pool: named, denied }, expected] of cases) {
    it(name, () =>
      onMock(
        [...usual, object('policy/v1', 'PodDisruptionBudget', 'idle', { spec: {} }), ...more],
        async (cluster, mock, { settings }) => {
          const message = 'admission webhook "managed.test" denied the request: no';
          mock.intercept = (request, response) =>
            denied?.test(request.url) ? !!response.writeHead(403).end(JSON.stringify({ message })) : undefined;
          const before = mock.all;
          expect(await outcomeOf(need.meet({ cluster, settings: { ...settings, pool: named }, costs() {} }))).to.match(
            expected,
          );
          expect(mock.all).to.deep.equal(before);
        },
      ),
    );
  }

  const refusal = 'could not generate the original Kubelet config: failed to read dir "/templates/zz"';
  for (const [name, of, message, expected] of [
    ['a build that refuses custom pools is skipped at once', 'zz', refusal, /^skipped: .*custom pool.*--pool master$/],
    ['but not for the masters', 'master', refusal, /^broken: .*did not get accepted/],
    ['nor a recent one with other trouble', 'zz', refusal.split(':')[0], /^broken: /],
  ] as const) {
    it(name, () =>
      onMock(
        [{ ...kubeletConfig('k', of), status: { conditions: [{ type: 'Failure', status: 'False', message }] } }],
        async (cluster) => {
          const terms = { pool: of, advice: '--pool master', deadline: '50ms', blame: 'cluster' } as const;
          expect(await outcomeOf(waitForAcceptance(cluster, { name: 'k', settings: {} }, terms))).to.match(expected);
        },
      ),
    );
  }
});

describe('the premises of a check on a pool', () => {
  const ours = '99-worker-generated-kubelet';
  const holding = (name: string, text: string, owner?: string) =>
    withMetadata(
      machineConfig(name, 'worker', {
        config: { storage: { files: [{ path: '/k.conf', contents: { source: `data:,${text}` } }] } },
      }),
      { ownerReferences: owner && [{ kind: 'KubeletConfig', name: owner }] },
    );
  const beatenBy = (config: object) => [
    sourced(ours, `${ours}-1`),
    holding(`${ours}-1`, 'b', 'later'),
    holding('rendered-worker', 'b'),
    config,
  ];
  const managedFields = [{ manager: 'argocd', fieldsV1: { 'f:spec': {} } }];
  const editing = (kind: string, edit: (stored: any) => void) => (mock) => {
    const stored = structuredClone(mock.all.findLast((one) => one.kind === kind));
    edit(stored);
    return [stored];
  };
  const cases: [string, object[] | ((mock) => object[]), RegExp][] = [
    ['hold while nobody interferes', [], /^$/],
    ['our label is removed', [sourced(ours)], /changed it from "abcdef12" to absent/],
    [
      'our setting is changed',
      editing('KubeletConfig', ({ spec }) => (spec.kubeletConfig.maxPods = 9)),
      /"maxPods":1.*"maxPods":9/,
    ],
    ['a setting is added', editing('KubeletConfig', ({ spec }) => (spec.kubeletConfig.more = 1)), /added \{"more":1\}/],
    [
      "someone's config wins",
      beatenBy(withMetadata(kubeletConfig('later', 'worker'), { managedFields })),
      /KubeletConfig later \(field manager argocd\) overrides the \/k.conf/,
    ],
    [
      'another of ours wins, as with a bug',
      beatenBy(withMetadata(kubeletConfig('later', 'worker'), { labels: { 'reverify.io/run': 'abcdef12' } })),
      /^(?![^]*overrides)/,
    ],
    ['what was generated is rewritten', [holding(ours, 'c')], /rewrote MachineConfig 99-worker/],
    ['the node moves on', [node('w1', ['worker'], { current: 'next' })], /moved on from rendered-worker to next/],
    ['the node leaves', [node('w1', ['worker', 'master'])], /left pool worker for pool master/],
  ];
  for (const [name, interference, expected] of cases) {
    it(name, () =>
      onMock(
        [...usual, sourced(ours), holding(ours, 'a'), holding('rendered-worker', 'a')],
        async (cluster, mock, scope) => {
          const workers = new Pool(cluster, 'worker', { isNew: false });
          await workers.label();
          await workers.createKubeletConfig({ maxPods: 1 });
          await assumeInForce(cluster, 'worker', ours);
          assumeNodeStays(cluster, 'w1', 'worker', 'rendered-worker');
          (Array.isArray(interference) ? interference : interference(mock)).forEach((one) =>
            mock.apply('MODIFIED', one),
          );
          expect(await lapsesIn(scope)).to.match(expected);
        },
      ),
    );
  }

  it('include that the pinned pod is Guaranteed', () => {
    const resources = { requests: { cpu: '250m', memory: '64Mi' }, limits: { cpu: '1', memory: '64Mi' } };
    const pod = object('v1', 'Pod', 'pinned-w1', {
      metadata: { namespace: 'own' },
      spec: { containers: [{ name: 'main', resources }] },
      status: { qosClass: 'Burstable' },
    });
    const workloads: any = { namespace: () => 'own', runToEnd: () => ({ output: 'Cpus_allowed_list:\t0-2' }) };
    return onMock([pod], async (cluster, _mock, scope) => {
      expect(await cpusOfGuaranteedPod(cluster, 'w1', workloads)).to.deep.equal([0, 1, 2]);
      expect(await lapsesIn(scope))
        .to.include('250m')
        .and.include('Burstable');
    });
  });

  for (const [name, canary, expected] of [
    ['deleted', 'gone', /^broken: Node gone was deleted/],
    ['taken out of the pool', 'm1', /^broken: Someone else has taken m1 out of pool worker/],
  ] as const) {
    it(`a rollout ends at once when its canary is ${name}`, () =>
      onMock(usual, async (cluster) =>
        expect(await outcomeOf(waitForRollout(cluster, { pool: 'worker', to: 'roll', joining: [canary] }))).to.match(
          expected,
        ),
      ));
  }
});
