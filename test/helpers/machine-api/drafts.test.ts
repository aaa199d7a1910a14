import { expect } from 'chai';
import { countsOf, describeMachine } from '../../../helpers/machine-api/machine-state.ts';
import { setToCopy } from '../../../helpers/machine-api/needs.ts';
import { Inconclusive, NotApplicable } from '../../../core/scenario/outcomes.ts';
import { awsTemplate } from '../../../helpers/installer/aws-template.ts';
import { machine, machineSet } from '../../support/machines.ts';

describe('the MachineSet to copy', () => {
  const labelled = (name: string, key: string, value: string) =>
    machineSet(name, 1, { template: { metadata: { labels: { [`machine.openshift.io/${key}`]: value } } } });
  const spot = machineSet('spot', 1, { template: { spec: { providerSpec: { value: { spotMarketOptions: {} } } } } });
  const infra = labelled('infra', 'cluster-api-machine-role', 'infra');
  const sick = machineSet('sick', 1, { status: { readyReplicas: undefined } });

  it('is a plain worker set with a Ready machine, where there is one', () => {
    expect(setToCopy([sick, spot, infra, machineSet('plain', 1)]).metadata.name).to.equal('plain');
    expect(setToCopy([sick, spot, infra]).metadata.name).to.equal('infra');
    expect(setToCopy([sick, spot]).metadata.name).to.equal('spot');
  });

  it('is never empty, for Windows, or run by Cluster API', () => {
    const paused = machineSet('paused', 1, { status: { conditions: [{ type: 'Paused', status: 'True' }] } });
    expect(() => setToCopy([machineSet('empty', 0), labelled('win', 'os-id', 'Windows'), paused])).to.throw(
      NotApplicable,
    );
  });

  it('is broken, not skipped, where no set has a Ready machine', () => {
    expect(() => setToCopy([sick])).to.throw(Inconclusive, 'sick');
  });
});

describe('an AWS MachineSet from settings', () => {
  const facts = { infrastructureName: 'upi-x1', region: 'us-east-2', instanceType: 'm5.large' };
  const given = { subnet: 'subnet-0123456789abcdef0', securityGroup: 'sg-workers', instanceProfile: 'p', ami: 'ami-1' };

  it('takes an id as an id, and anything else as a Name tag', () => {
    expect(awsTemplate({ ...given, zone: 'us-east-2b' }, facts).providerSpec).to.deep.include({
      subnet: { id: 'subnet-0123456789abcdef0' },
      securityGroups: [{ filters: [{ name: 'tag:Name', values: ['sg-workers'] }] }],
      iamInstanceProfile: { id: 'p' },
      placement: { region: 'us-east-2', availabilityZone: 'us-east-2b' },
      tags: [{ name: 'kubernetes.io/cluster/upi-x1', value: 'owned' }],
    });
  });
});

describe('the state of Machines', () => {
  const creationFailed = (status: string) => ({
    providerStatus: {
      conditions: [{ type: 'MachineCreation', status, reason: 'MachineCreationFailed', message: 'no' }],
    },
  });
  const states: [object, string][] = [
    [{ phase: 'Failed' }, 'has failed (it gives no reason)'],
    [{ phase: 'Failed', errorMessage: "can't find created instance" }, "has failed (can't find created instance)"],
    [
      { phase: 'Failed', errorReason: 'InvalidConfiguration', ...creationFailed('False') },
      'has failed (InvalidConfiguration: no)',
    ],
    [creationFailed('True'), 'has no instance (no)'],
    [{ addresses: [{}], ...creationFailed('True') }, 'has an instance but no node'],
    [{ nodeRef: { name: 'n' } }, 'has the node n'],
  ];
  for (const [status, sentence] of states)
    it(`says that one ${sentence}`, () => void expect(describeMachine(machine('m', status))).to.equal(`m ${sentence}`));

  it('sums MachineSets, with absent counts as zero', () => {
    const sets = [machineSet('a', 2), { ...machineSet('b', 1), status: undefined }];
    expect(countsOf(sets)).to.deep.equal({ desired: 3, current: 2, ready: 2, available: 2 });
  });
});
