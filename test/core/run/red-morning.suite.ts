import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { quote } from 'shlex';
import { differences, snapshot, type Lab } from '../../../lab/index.ts';
import { expectOutcomes, leakedBy, specOf } from '../../support/checks.ts';
import { cleanEnv, leavingNoTrace, noPage, reverify, root, runOn, scratch } from '../../support/cli.ts';
import { eventually, oc } from '../../support/lab.ts';
import { ownSpec } from '../../support/running.ts';

const markdown = (text: string) => {
  const path = join(scratch(), 'own.spec.md');
  writeFileSync(
    path,
    `---\nid: OWN-2\ntitle: Ours\ncomponent: Test\ndisrupts: false\n---\n\n${text.replaceAll('~~~', '```')}`,
  );
  return ['--spec', path];
};

export function redMorningSuite(lab: Lab) {
  describe('a check that does not pass', () => {
    it('keeps its namespace, the objects that it named and the unwell operators, and says where it stopped', async () => {
      const spec = ownSpec(`import { bug, check, eventually, expect, step } from 'reverify';
        import { workloads } from 'reverify/node';
        bug('OWN-1', { title: 'Ours', component: 'Test' }, () => check('exits', { needs: { pods: workloads() } }, async ({ oc, pods }) => {
          await oc\`create secret generic login --from-literal=key=a-value-of-the-check\`;
          await oc\`get clusterversion version\`;
          await oc({ input: pods.manifest({ name: 'p', command: ['sh', '-c', 'echo no disk for a-value-of-the-$0; exit 3', 'check'] }) })\`create -f -\`;
          await step('It succeeds', async () => {
            const { stdout } = await oc\`wait pod/p --for=jsonpath={.status.phase}=Failed -o jsonpath={.status.phase}\`;
            expect(stdout).to.equal('Succeeded');
          });
        }));`);
      const other = markdown(
        '## Verify: it is there\n\n~~~console\n$ oc get namespace default -o name\nnamespace/other\n~~~\n',
      );
      const setDegraded = (status: string) =>
        oc(lab, [
          'patch',
          'co/ingress',
          '--subresource=status',
          '--type=json',
          `-p=[{"op":"replace","path":"/status/conditions/2/status","value":"${status}"}]`,
        ]);
      await setDegraded('True');
      const run = await runOn(lab, [...spec, ...other], noPage).finally(() => setDegraded('False'));

      const { steps, at } = run.check('OWN-1');
      const { attachments } = steps.find(({ role }) => role === 'evidence');
      const kept = (name: RegExp) => attachments.find((one) => name.test(one.name))?.content;
      expect(kept(/^Log of .*\/p, container main/), run.output).to.include('no disk for [redacted]');
      expect(kept(/^Objects in namespace/))
        .to.include('exitCode: 3')
        .and.include('kind: Secret');
      expect(kept(/^Events in namespace/)).to.include('Scheduled p');
      expect(kept(/^Objects that the commands named/))
        .to.include('kind: ClusterVersion')
        .and.not.include('kind: Pod');
      expect(kept(/^Conditions of the operators/)).to.match(/^ingress:/);
      expect(leakedBy(run, ['a-value-of-the-check'])).to.deep.equal([]);

      expect([steps[0].at, at]).to.deep.equal([`${spec[1]}:7`, `${spec[1]}:9`]);
      const inMarkdown = run.check('OWN-2');
      expect([inMarkdown.steps[0].at, inMarkdown.at].map((place) => place.replace(/.*\//, ''))).to.deep.equal([
        'own.spec.md:8',
        'own.spec.md:11',
      ]);
      for (const text of [
        run.output,
        readFileSync(join(run.out, 'junit_reverify.xml'), 'utf8'),
        JSON.stringify(run.verdict),
      ])
        expect(text).to.include(at);
    });

    it('pauses before its cleanup on a terminal, with the lock held, and is refused without one', async () => {
      const spec = specOf({ fails: 'await oc`create configmap kept`; expect(1).to.equal(2);' });
      const args = ['run', '--config', lab.settingsFile, '--pause-on-failure', '--out', scratch(), ...spec];
      const refused = await reverify(args);
      expect([refused.exitCode, refused.all]).to.deep.equal([2, 'error: --pause-on-failure needs a terminal.']);

      const before = await snapshot(lab);
      const command = [process.execPath, join(root, 'cli/reverify.js'), ...args].map(quote).join(' ');
      const run = execa('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
        env: cleanEnv(noPage),
        extendEnv: false,
        reject: false,
      });
      let output = '';
      run.stdout.on('data', (chunk) => (output += chunk));
      await eventually(() => expect(output).to.include('Press Enter'), 120_000);
      const [look] = /\S+ --kubeconfig=.* -n reverify-\w+/.exec(output);
      expect(
        (await execa('sh', ['-c', look.replace('all,events', 'configmaps')], { env: cleanEnv(), extendEnv: false }))
          .stdout,
      ).to.include('kept');
      expect((await reverify(['restore', '--config', lab.settingsFile])).all).to.include('A run is at work');
      run.stdin.write('\n');
      expect((await run).exitCode, output).to.equal(1);
      expect(differences(before, await snapshot(lab))).to.deep.equal([]);
    });
  });

  describe('an ordinary user', () => {
    it("administers the check's namespace and nothing else, in a spec of either kind", async () => {
      const spec = specOf(
        {
          typed: `const user = oc({ asUser: true, reject: false });
            expect((await user\`create configmap mine\`).stdout).to.equal('configmap/mine created');
            for (const line of ['get nodes', 'create configmap theirs -n default', 'create quota more --hard=pods=9'])
              expect((await user\`\${line.split(' ')}\`).stderr, line).to.include('is forbidden: User "reverify-');`,
        },
        '{ disrupts: false }',
      );
      const other = markdown(
        [
          '## Verify: only its own',
          '~~~console',
          '$ oc --as=$PROJECT_ADMIN create configmap mine',
          'configmap/mine created',
          '$ oc --as=$PROJECT_ADMIN get secrets -n kube-system',
          'Error from server (Forbidden): secrets is forbidden: User "$PROJECT_ADMIN" cannot list [..]',
          '[1]',
          '~~~',
        ].join('\n'),
      );
      expectOutcomes(await leavingNoTrace(lab, () => runOn(lab, [...spec, ...other], noPage)), {
        typed: /^passed/,
        Ours: /^passed/,
      });
    });
  });
}
