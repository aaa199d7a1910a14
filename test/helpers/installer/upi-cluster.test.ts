import { expect } from 'chai';
import { awsUpiCluster, awsUpiMachineSet } from '../../../helpers/installer/index.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { machine, machineSet, node, ofMasters } from '../../support/machines.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope } from '../../support/scope.ts';

const config = (kind: string, name: string, status: object) => ({
  apiVersion: 'config.openshift.io/v1',
  kind,
  metadata: { name },
  spec: {},
  status,
});
const trace = (name: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'openshift-config', name },
});
const available = { type: 'Available', status: 'True' };
const silent = [
  config('ClusterVersion', 'version', { history: [{ state: 'Completed' }], conditions: [available] }),
  config('Infrastructure', 'cluster', { apiServerInternalURI: 'https://api-int.upi.test:6443' }),
  node('master', ['master']),
  node('worker', ['worker']),
];
const upi = [...silent, trace('openshift-install-manifests')];

describe('the check of an installed UPI cluster', () => {
  let mock: MockApi;
  afterEach(() => mock.stop());

  /** Later objects replace earlier ones of the same name. */
  async function outcomeOn(objects: object[], given: object = {}, identity: object = {}): Promise<string> {
    mock = await MockApi.start(objects);
    return inScope(given, async (scope) => {
      const cluster = clusterAt(mock.url, scope, identity);
      const checked = await awsUpiCluster().meet({ cluster, settings: scope.settings, costs() {} });
      expect(await checked.strandedMachines(), 'Stranded Machines').to.eql([]);
      expect(await checked.internalApiUrl(), 'apiServerInternalURI').to.match(/^https:\/\/api-int\./);
      await checked.requireComplete();
      return `passed: ${scope.findings.notes.join(' ')}`;
    }).catch((error) => `${statusOf(error)}: ${error.message}`);
  }

  const says = (installation: string) => ({ aws: { installation } });
  const degraded = { conditions: [available, { type: 'Degraded', status: 'True', message: 'no router' }] };
  const cases: [string, RegExp, ...Parameters<typeof outcomeOn>][] = [
    ['a healthy one', /^passed: .*1 of 1 workers are Ready/, upi],
    [
      'one that kept a MachineSet',
      /^passed: .*the guide allows: kept/,
      [...upi, machineSet('kept', 0), machine('m', { nodeRef: {} })],
    ],
    ['another platform', /^skipped: This cluster is on GCP/, upi, {}, { platform: 'GCP' }],
    ['a hosted one', /^skipped: This cluster is hosted/, upi, {}, { topology: 'hosted' }],
    ['IPI, whatever the setting says', /^skipped: .*IPI/, [...upi, trace('openshift-install')], says('upi')],
    ['one that does not say', /^skipped: .*Set aws\.installation/, silent],
    ['one that is said to be IPI', /^skipped: .*IPI/, silent, says('ipi')],
    ['one that is said to be UPI', /^passed/, silent, says('upi')],
    [
      'one whose workers may never have joined',
      /^broken: .*on its masters.*aws.compact/,
      [...upi, node('master', ['master', 'worker']), node('worker', ['master'])],
    ],
    [
      'one that is said to be compact',
      /^skipped: .*on its masters/,
      [...upi, node('master', ['master', 'worker']), node('worker', ['master'])],
      { aws: { compact: true } },
    ],
    [
      'a leftover master Machine',
      /^failed: Stranded Machines.*m has no instance/,
      [...upi, machine('m', {}, ofMasters)],
    ],
    [
      'a Machine that gets no node',
      /^failed: .*m has no instance/s,
      [...upi, machine('m', {})],
      { deadlines: { machine: '0.3s' } },
    ],
    [
      'no api-int',
      /^failed: .*expected 'https:\/\/api\.upi/,
      [...upi, config('Infrastructure', 'cluster', { apiServerInternalURI: 'https://api.upi.test:6443' })],
    ],
    [
      'a degraded operator',
      /^broken: .*ingress is degraded: no router/s,
      [...upi, config('ClusterOperator', 'ingress', degraded)],
    ],
    ['no Ready worker', /^broken: .*No worker is Ready/s, [...upi, node('worker', ['worker'], 'False')]],
    ['an unfinished installation', /^broken: .*has not completed/s, [...upi, config('ClusterVersion', 'version', {})]],
    [
      'a Machine over quota',
      /^broken: .*InstanceLimitExceeded/s,
      [...upi, machine('m', { errorMessage: 'InstanceLimitExceeded' })],
    ],
  ];
  for (const [what, outcome, ...given] of cases)
    it(`judges ${what}`, async () => expect(await outcomeOn(...given)).to.match(outcome));

  it('launches no worker unless settings opt in', async () => {
    mock = await MockApi.start(upi);
    const error: any = await inScope({}, (scope) =>
      awsUpiMachineSet().meet({ cluster: clusterAt(mock.url, scope), settings: scope.settings, costs() {} }),
    ).catch((caught) => caught);
    expect(`${statusOf(error)}: ${error.message}`).to.match(/^skipped: .*aws\.machineSet/);
  });
});
