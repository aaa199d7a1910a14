import { chmodSync, cpSync, existsSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { parse, stringify } from 'yaml';
import { differences, snapshot } from '../../lab/index.ts';
import { blockDrains } from '../support/blocked-drains.ts';
import { cleanEnv, leavingNoTrace, resultsIn, root, scratch, useLab } from '../support/cli.ts';
import { eventually, labStartMs, ocJson } from '../support/lab.ts';
import { buildImage, openFolder, startProxy } from './support.ts';

const readYaml = (...path: string[]) => parse(readFileSync(join(...path), 'utf8'));

describe('CI jobs on the lab', function () {
  this.timeout(labStartMs);
  const lab = useLab();
  /** The lab's pace, without its ways to reach it: a job has those from its environment. */
  const pace = (): string => {
    const { heartbeat, deadlines } = readYaml(lab.settingsFile);
    return stringify({ heartbeat, deadlines });
  };

  describe('the OpenShift CI steps', () => {
    // Only root can start a process as someone else. The id has no entry in /etc/passwd, and so no home.
    const user = process.getuid?.() === 0 ? { uid: 1000660000, gid: 0 } : {};
    const rebooting = { REVERIFY_BUGS: 'BZ-1779348', REVERIFY_REQUIRE: 'BZ-1779348' };
    let PATH: string, TMPDIR: string, SHARED_DIR: string;
    let proxy: Awaited<ReturnType<typeof startProxy>>;

    before(async () => {
      PATH = await buildImage(lab);
      TMPDIR = openFolder();
      chmodSync(TMPDIR, 0o770);
      SHARED_DIR = openFolder();
      const kubeconfig = readYaml(lab.kubeconfig);
      const { cluster } = kubeconfig.clusters[0];
      const { port } = new URL(cluster.server);
      cluster.server = `https://api.lab.test:${port}`;
      proxy = await startProxy(Number(port));
      const files = {
        kubeconfig: stringify(kubeconfig),
        'proxy-conf.sh': `export HTTPS_PROXY=${proxy.url}\n`,
        'reverify.yaml': pace(),
      };
      for (const [name, text] of Object.entries(files)) {
        writeFileSync(join(SHARED_DIR, name), text);
        chmodSync(join(SHARED_DIR, name), 0o640);
      }
    });
    after(() => proxy?.stop());

    /** Starts a step as ci-operator does: with the ref's defaults beneath the job's values. */
    function startStep(name: 'test' | 'restore', job: Record<string, string> = {}) {
      const folder = join(root, 'ci/step-registry/reverify', name);
      const { ref } = readYaml(folder, `reverify-${name}-ref.yaml`);
      const ARTIFACT_DIR = mkdtempSync(join(TMPDIR, 'artifacts-'));
      chmodSync(ARTIFACT_DIR, 0o770);
      const defaults = Object.fromEntries(ref.env.map((entry) => [entry.name, entry.default]));
      const env = { PATH, TMPDIR, ARTIFACT_DIR, SHARED_DIR, KUBECONFIG: join(SHARED_DIR, 'kubeconfig'), ...defaults };
      const running = execa('/bin/bash', ['-c', `set -eu\n${readFileSync(join(folder, ref.commands), 'utf8')}`], {
        ...user,
        cwd: '/',
        env: { ...env, ...job },
        extendEnv: false,
        stdin: 'ignore',
        all: true,
        reject: false,
        forceKillAfterDelay: false,
      });
      return { running, artifacts: ARTIFACT_DIR };
    }

    async function aNodeIsUpdating(): Promise<void> {
      await eventually(async () => {
        const { items } = await ocJson(lab, ['get', 'nodes']);
        expect(items.filter(({ spec }) => spec.unschedulable)).to.have.length(1);
      }, 90_000);
    }

    /** Spyglass shows `junit*.xml` and `*-summary*.html`. */
    function expectReports(artifacts: string): void {
      for (const pattern of [/^junit.*\.xml$/, /-summary.*\.html$/]) {
        const shown = readdirSync(artifacts).filter((name) => pattern.test(name));
        expect(shown, String(pattern)).to.have.length(1);
        expect(readFileSync(join(artifacts, shown[0]), 'utf8')).to.include('BZ-1779348');
      }
    }

    it('verifies a bug through the proxy, and the post step finds nothing to do', () =>
      leavingNoTrace(lab, async () => {
        const { running, artifacts } = startStep('test', rebooting);
        const { exitCode, all } = await running;
        expect(exitCode, all).to.equal(0);
        expectReports(artifacts);
        const { verdict } = resultsIn(artifacts);
        expect(verdict.clusters[0].server).to.include('api.lab.test');
        expect(statSync(join(artifacts, 'verdict.json')).uid).to.equal(user.uid ?? process.getuid?.());

        const post = await startStep('restore').running;
        expect(post.exitCode, post.all).to.equal(0);
        expect(post.all).to.include('Nothing of any run remains');
      }));

    it('refuses a job that requires nothing', async () => {
      const { exitCode, all } = await startStep('test', { REVERIFY_REQUIRE: '' }).running;
      expect(exitCode).to.equal(2);
      expect(all).to.include('a gate needs the bugs that must pass');
    });

    it('fails when a required bug was not verified, though all that ran passed', async () => {
      const { running, artifacts } = startStep('test', { REVERIFY_BUGS: 'BZ-1840881', REVERIFY_REQUIRE: 'BZ-1779348' });
      const { exitCode, all } = await running;
      expect(exitCode, all).to.equal(3);
      const { verdict } = resultsIn(artifacts);
      expect(verdict.checks.map(({ status }) => status)).to.deep.equal(['passed']);
      expect(verdict.reasons.join()).to.include('BZ-1779348');
    });

    it('cleans up and reports after SIGINT and SIGTERM', () =>
      leavingNoTrace(lab, async () => {
        const unblock = await blockDrains(lab);
        const { running, artifacts } = startStep('test', rebooting);
        await aNodeIsUpdating();
        running.kill('SIGINT');
        await eventually(() => expect(resultsIn(artifacts).run.interruptedBy).to.equal('SIGINT'));
        running.kill('SIGTERM');
        await unblock();

        const { exitCode, all } = await running;
        expect(exitCode, all).to.equal(130);
        expect(all).to.include('SIGTERM');
        expect(resultsIn(artifacts).verdict).to.include({ outcome: 'interrupted', restored: true });
        expectReports(artifacts);
      }));

    it('has its reports on disk when an abort ends in a kill, and the post step restores', async () => {
      const before = await snapshot(lab);
      const unblock = await blockDrains(lab);
      const { running, artifacts } = startStep('test', rebooting);
      await aNodeIsUpdating();
      // So that cleanup cannot finish before the kill.
      proxy.shut();
      try {
        running.kill('SIGINT');
        running.kill('SIGTERM');
        await eventually(() => expectReports(artifacts), 15_000);
      } finally {
        running.kill('SIGKILL');
        await running;
        proxy.open();
        await unblock();
      }
      expect((await running).signal).to.equal('SIGKILL');
      expect(resultsIn(artifacts).verdict).to.include({ outcome: 'interrupted', restored: false });
      expect(differences(before, await snapshot(lab))).to.not.deep.equal([]);

      const { exitCode, all } = await startStep('restore').running;
      expect(exitCode, all).to.equal(0);
      expect(differences(before, await snapshot(lab))).to.deep.equal([]);
    });

    it('passes the post step of a job that never got a cluster', async () => {
      const empty = openFolder();
      const job = { SHARED_DIR: empty, KUBECONFIG: join(empty, 'kubeconfig') };
      const { exitCode, all } = await startStep('restore', job).running;
      expect(exitCode, all).to.equal(0);
      expect(all).to.include('no cluster to restore');
    });

    it('fails the post step when the cluster is out of reach', async () => {
      proxy.shut();
      const { exitCode, all } = await startStep('restore', { REVERIFY_DEADLINES_REQUEST: '1s' }).running;
      proxy.open();
      expect(exitCode, all).to.equal(3);
      expect(all).to.include('api.lab.test');
    });
  });

  describe('the nightly example', () => {
    const { verify, report } = readYaml(root, 'ci/examples/nightly.yml').jobs;
    const clusters: string[] = verify.strategy.matrix.include.map(({ cluster }) => cluster);
    const bug = 'BZ-1840881';

    /** Runs a job's named shell steps as a runner does, and returns their exit codes. */
    async function runJob(job: any, cwd: string, env: Record<string, string>) {
      for (const folder of ['ci', 'cli']) symlinkSync(join(root, folder), join(cwd, folder));
      const GITHUB_ENV = join(scratch(), 'env');
      writeFileSync(GITHUB_ENV, '');
      const results = [];
      for (const step of job.steps.filter(({ name, run }) => name && run)) {
        const exported = [...readFileSync(GITHUB_ENV, 'utf8').matchAll(/^(\w+)=(.*)$/gm)].map((line) => line.slice(1));
        const all = cleanEnv({ GITHUB_ENV, REVERIFY_REQUIRE: bug, ...env, ...Object.fromEntries(exported) });
        results.push(
          await execa('bash', ['-e', '-c', step.run], { cwd, env: all, extendEnv: false, all: true, reject: false }),
        );
      }
      return { exitCodes: results.map(({ exitCode }) => exitCode), output: results.map(({ all }) => all).join('\n') };
    }

    it('merges its clusters, keeps a history, and is inconclusive when one left no run', async () => {
      const [RUNNER_TEMP, settings] = [scratch(), join(scratch(), 'pace.yaml')];
      writeFileSync(settings, pace());
      const ran = await runJob(verify, scratch(), {
        RUNNER_TEMP,
        TARGET: readFileSync(lab.kubeconfig, 'utf8'),
        HUB: '',
        REVERIFY_CONFIG: settings,
        REVERIFY_OC: lab.oc,
        REVERIFY_BUGS: bug,
      });
      expect(ran.exitCodes, ran.output).to.deep.equal([0, 0, 0]);

      const merge = async (present: string[]) => {
        const cwd = scratch();
        const artifact = verify.steps.find(({ uses }) => uses?.includes('upload-artifact')).with;
        for (const cluster of present) {
          const to = join(cwd, 'runs', artifact.name.replace('${{ matrix.cluster }}', cluster));
          cpSync(artifact.path.replace('${{ runner.temp }}', RUNNER_TEMP), to, { recursive: true });
        }
        const result = await runJob(report, cwd, {});
        expect(existsSync(join(cwd, 'history.json')), result.output).to.equal(true);
        return resultsIn(join(cwd, 'merged')).verdict;
      };
      const [whole, partial] = await Promise.all([merge(clusters), merge(clusters.slice(1))]);
      expect(whole.exitCode).to.equal(0);
      expect(whole.clusters).to.have.length(clusters.length);
      expect(partial.exitCode).to.equal(3);
      expect(partial.reasons.join()).to.include(`run-${clusters[0]} is missing`);
    });
  });
});
