import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { Template } from '../../../helpers/installer/cloudformation.ts';
import { parseGitSource } from '../../../helpers/installer/git.ts';
import * as installer from '../../../helpers/installer/index.ts';
import { standingOf } from '../../../helpers/installer/upi-cluster.ts';
import { Inconclusive, statusOf } from '../../../core/scenario/outcomes.ts';
import { redact } from '../../../core/scenario/redact.ts';
import { writeUpiGuide } from '../../../lab/operators/machine-api/upi-guide.ts';
import { scratch, useUpstream } from '../../support/cli.ts';
import { machine, ofMasters } from '../../support/machines.ts';
import { inScope, rejection } from '../../support/scope.ts';

const guidePath = 'docs/user/aws/install_upi.md';
const rules = {
  guidance: (guide) => expect(installer.machineGuidanceIn(guide).join('\n')).to.equal(''),
  manifests: (guide) =>
    expect(installer.rmCommandsIn(guide))
      .to.include('master-machines-')
      .and.match(/worker-machinesets?-/),
  records: (guide) => {
    expect(installer.dnsRecordsIn(guide)).to.include(': api.').and.include(': api-int.');
    expect(installer.mentionsOfApiIntIn(guide)).to.include('api-int');
  },
  ignition: (guide) => {
    for (const role of ['masters', 'workers'] as const)
      expect(installer.ignitionLocationIn(guide, role)).to.include(': https://api-int.');
  },
};

/** The message of each rule that fails. */
function failuresIn(folder: string | undefined): Promise<Record<string, string>> {
  return inScope({ installer: folder }, async ({ settings }) => {
    const guide = await (await installer.installerSource().meet({ settings, costs() {} } as any)).readUpiGuide();
    const failures: Record<string, string> = {};
    for (const [name, rule] of Object.entries(rules)) {
      try {
        rule(guide);
      } catch (error: any) {
        if (statusOf(error) !== 'failed') throw error;
        failures[name] = error.message;
      }
    }
    return failures;
  });
}

function labGuide({ beforeFix = false, file = guidePath, edit = (text: string) => text } = {}): string {
  const folder = scratch();
  writeUpiGuide(folder, { beforeFix });
  writeFileSync(join(folder, file), edit(readFileSync(join(folder, file), 'utf8')));
  return folder;
}

describe("the installer's real UPI guide", () => {
  const upstream = useUpstream();

  it('fails every rule before the fix, with file and line', async () => {
    const failures = await failuresIn(join(upstream, 'installer/before'));
    expect(failures).to.have.all.keys(Object.keys(rules));
    expect(failures.guidance.match(/install_upi\.md:\d+:/g)).to.have.length(11);
    expect(failures.guidance).to.include(`${guidePath}:244: $ oc edit machineset`);
    expect(failures.records).to.include('02_cluster_infra.yaml:111: api.${ClusterName}.${HostedZoneName}.');
    expect(failures.ignition).to.match(/05_cluster_master_nodes\.yaml:\d+: https:\/\/api\.\$CLUSTER_NAME/);
  });

  for (const revision of ['after', 'current'])
    it(`passes at ${revision}`, async () => expect(await failuresIn(join(upstream, 'installer', revision))).to.eql({}));
});

describe('the rules for a UPI guide', () => {
  it("all fail on the lab's old guide, and none on its new one", async () => {
    expect(await failuresIn(labGuide({ beforeFix: true }))).to.have.all.keys(Object.keys(rules));
    expect(await failuresIn(labGuide())).to.eql({});
  });

  it('read CRLF, and commands that go on after a backslash', async () => {
    const edit = (text: string) =>
      `${text.replace('.yaml openshift', '.yaml \\\n      openshift')}oc -n x \\\n  scale machineset a\n`.replaceAll(
        '\n',
        '\r\n',
      );
    const failures = await failuresIn(labGuide({ edit }));
    expect(failures).to.have.all.keys('guidance');
    expect(failures.guidance).to.include(`${guidePath}:16: oc -n x scale machineset a`);
  });

  const regressions: [string, string, string | RegExp, string][] = [
    ['manifests', guidePath, / \S+worker-machineset\S+/, ''],
    ['records', 'upi/aws/cloudformation/02_cluster_infra.yaml', '[api,', '[web,'],
    ['ignition', 'upi/aws/cloudformation/06_cluster_worker_node.yaml', 'api-int', 'api'],
  ];
  for (const [rule, file, from, to] of regressions) {
    it(`catch a change of ${file} by the rule on ${rule} alone`, async () => {
      const failures = await failuresIn(labGuide({ file, edit: (text) => text.replace(from, to) }));
      expect(failures).to.have.all.keys(rule);
      expect(failures[rule]).to.match(new RegExp(`${file}:\\d+: `));
    });
  }

  it('understand each way to write the name of a record', () => {
    const text = `Resources:
  One: { Type: 'AWS::Route53::RecordSet', Properties: { Name: !Sub 'api-int.\${Domain}' } }
  Two: { Type: 'AWS::Route53::RecordSet', Properties: { Name: { 'Fn::Join': ['.', [api, { Ref: Domain }]] } } }`;
    expect(new Template({ path: 't', text }).recordNames()).to.eql([
      { path: 't', line: 2, text: 'api-int.${Domain}' },
      { path: 't', line: 3, text: 'api.${Domain}' },
    ]);
  });
});

describe('an installer source', () => {
  it('is skipped when absent, and says how to give one', async () => {
    const error = await rejection(failuresIn(undefined));
    expect([statusOf(error), error.message.includes('--installer')]).to.eql(['skipped', true]);
  });

  const unreadable: [string, () => string, RegExp][] = [
    ['no folder', () => join(scratch(), 'missing'), /does not exist/],
    ['another folder', scratch, /install_upi\.md: there is no such file/],
    [
      'a stub for a guide',
      () => labGuide({ edit: () => 'This page has moved.' }),
      /does not link to the worker template/,
    ],
    [
      'a template that is not YAML',
      () => labGuide({ file: 'upi/aws/cloudformation/02_cluster_infra.yaml', edit: () => 'a: [' }),
      /02_cluster_infra\.yaml:1: not valid YAML/,
    ],
  ];
  for (const [what, folder, reason] of unreadable) {
    it(`is broken by ${what}`, async () => {
      const error = await rejection(failuresIn(folder()));
      expect(error).to.be.instanceOf(Inconclusive).with.property('message').match(reason);
    });
  }

  it('has its credentials and its ref taken out of a git URL', () => {
    expect(parseGitSource('https://me:p%2Fa@ss#word@git.test/installer.git#release-4.20')).to.eql({
      url: 'https://git.test/installer.git',
      ref: 'release-4.20',
      login: { origin: 'https://git.test', username: 'me', password: 'p/a@ss#word' },
    });
    expect(redact('it said p/a@ss#word')).to.equal('it said [redacted]');
    expect(parseGitSource('git@git.test:installer')).to.include({ url: 'git@git.test:installer', ref: 'HEAD' });
  });

  for (const ref of ['--all', 'a:b', 'two words'])
    it(`refuses the ref ${ref}`, () =>
      void expect(() => parseGitSource(`file:///r#${ref}`)).to.throw(Inconclusive, ref));
});

describe('a Machine on a UPI cluster', () => {
  const old = machine('m', { phase: 'Provisioned' });
  old.metadata.creationTimestamp = '2020-01-01T00:00:00Z';
  const nodeRef = { name: 'n' };
  const standings: [string, string, any][] = [
    ['well', 'has a node', machine('m', { nodeRef })],
    ['well', 'is a master that someone has linked to its node', machine('m', { nodeRef }, ofMasters)],
    ['coming', 'was just made', machine('m', { phase: 'Provisioning' })],
    ['stranded', 'has long had no node', old],
    ['stranded', 'is a master without a node', machine('m', {}, ofMasters)],
    ['stranded', 'found no subnet', machine('m', { phase: 'Failed', errorMessage: 'no subnet IDs were found' })],
    ['sick', 'is over quota', machine('m', { phase: 'Failed', errorMessage: 'VcpuLimitExceeded' })],
    ['sick', 'lost its instance', machine('m', { phase: 'Failed', nodeRef })],
  ];
  // The Machines are made when this file loads, which may be long before its tests run.
  const oneDayMs = 86_400_000;
  for (const [standing, how, object] of standings)
    it(`is ${standing} if it ${how}`, () => void expect(standingOf(object, oneDayMs)).to.equal(standing));
});
