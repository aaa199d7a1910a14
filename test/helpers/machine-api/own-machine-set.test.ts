import { expect } from 'chai';
import { machineSetCopy, type OwnMachineSet } from '../../../helpers/machine-api/index.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { machine, machineSet } from '../../support/machines.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

describe("a MachineSet of the run's own", () => {
  let mock: MockApi;
  const original = machineSet('original', 1, {
    labels: { 'hive.openshift.io/machine-pool': 'worker', 'machine.openshift.io/cluster-api-cluster': 'infra' },
    template: { spec: { providerSpec: { value: { flavor: 'large' } }, lifecycleHooks: { preDrain: [{}] } } },
  });
  original.metadata.annotations = { 'machine.openshift.io/cluster-api-autoscaler-node-group-min-size': '1' };
  const copy = () => mock.all.find(({ kind, metadata }) => kind === 'MachineSet' && metadata.name !== 'original');

  beforeEach(async () => (mock = await MockApi.start([original])));
  afterEach(() => mock.stop());

  function withCopy<T>(deadline: string, use: (set: OwnMachineSet, findings: any) => Promise<T>): Promise<T> {
    return inScope({ deadlines: { machine: deadline } }, async (scope) => {
      const cluster = clusterAt(mock.url, scope);
      const set = await (await machineSetCopy(1).meet({ cluster, settings: scope.settings, costs() {} })).create();
      return use(set, scope.findings).finally(() => cluster.ledger.release());
    });
  }
  const addMachine = (status: object) =>
    mock.apply('ADDED', machine('m', status, copy().spec.template.metadata.labels));

  it("takes the original's provider settings, and nothing that would let others act on it", async () => {
    await withCopy('1m', async () => undefined);
    const { metadata, spec } = copy();
    expect(metadata.name).to.equal('infra-reverify-abcdef12');
    expect(spec.template.spec.providerSpec).to.eql({ value: { flavor: 'large' } });
    expect(JSON.stringify(copy())).not.to.match(/hive|autoscaler|lifecycleHooks|original/);
  });

  // With a deadline of an hour, these can end only by giving up early.
  const failures: [string, object][] = [
    ['broken', { errorReason: 'InvalidConfiguration', errorMessage: 'no subnet IDs were found' }],
    ['broken', { errorMessage: 'error launching instance: VcpuLimitExceeded' }],
    ['failed', { errorMessage: "can't find created instance" }],
  ];
  for (const [status, failure] of failures) {
    it(`is ${status} at once by a Machine that fails with ${JSON.stringify(failure)}`, () =>
      withCopy('1h', async (set, findings) => {
        const waiting = rejection(set.readyNode());
        // As a MachineHealthCheck would, before anyone has looked.
        mock.apply('DELETED', addMachine({ phase: 'Failed', ...failure }));
        const error = await waiting;
        expect(statusOf(error)).to.equal(status);
        expect(error.message).to.include((failure as any).errorMessage);
        expect(findings.charts[0].series[0].points.at(-1).value).to.equal(1);
      }));
  }

  const stalls: [string, object, string][] = [
    ['broken', { phase: 'Provisioning' }, 'has no instance'],
    ['failed', { phase: 'Provisioned', addresses: [{}] }, 'has an instance but no node'],
  ];
  for (const [status, stuck, reason] of stalls) {
    it(`is ${status} by a Machine that ${reason}`, () =>
      withCopy('0.3s', async (set) => {
        addMachine(stuck);
        const error = await rejection(set.readyNode());
        expect(`${statusOf(error)}: ${error.message}`).to.match(new RegExp(`^${status}: .*m ${reason}`, 's'));
      }));
  }

  it('does not judge the delete policy beside a failed Machine, which goes first anyway', () =>
    withCopy('1h', async (set) => {
      const waiting = rejection(set.addYoungerMachine());
      addMachine({ phase: 'Failed', errorMessage: "can't find created instance" });
      expect(statusOf(await waiting)).to.equal('broken');
    }));
});
