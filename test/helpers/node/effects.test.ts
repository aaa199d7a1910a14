import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { nodeAccess, workloads } from '../../../helpers/node/index.ts';
import { effectsByKind } from '../../../core/cluster/change/effects.ts';
import { subjectOf } from '../../../core/cluster/change/object-writes.ts';
import { settle as waitOut } from '../../../core/cluster/change/settle.ts';
import { findStrays } from '../../../core/cluster/change/strays.ts';
import { defineKind } from '../../../core/cluster/kinds.ts';
import { debugImage } from '../../../helpers/node/images.ts';
import { scratch } from '../../support/cli.ts';
import { MockApi } from '../../support/mock-api.ts';
import { bare, podOn, worker } from '../../support/node-objects.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

describe('nodes, pods, maintenances and load balancers, on a mock server', () => {
  let mock: MockApi;
  beforeEach(async () => (mock = await MockApi.start([worker('a')])));
  afterEach(() => mock.stop());

  const on = <T>(work: (cluster: any, scope: any) => Promise<T>, settings = {}, identity = {}) =>
    inScope({ deadlines: { controller: '100ms', loadBalancer: '100ms' }, ...settings }, (scope) =>
      work(clusterAt(mock.url, scope, identity), scope),
    );
  const effects = (before: any, after: any, ours = !before) => {
    const { apiVersion, kind, metadata } = before ?? after;
    const subject = subjectOf(defineKind(apiVersion, kind), metadata);
    return on((cluster) => effectsByKind({ subject, before, after, ours }, cluster));
  };
  const disturbed = async (...write: Parameters<typeof effects>) =>
    (await effects(...write)).flatMap(({ disturbs }) => disturbs ?? []);
  const tainted = (effect: string) => worker('a', { taints: [{ key: 'k', value: 'v', effect }] });

  describe('what a write disturbs', () => {
    it('counts roles, cordons and NoExecute taints, coming or going, and no other edit of a node', async () => {
      const edits = [
        worker('a', {}, { 'node-role.kubernetes.io/infra': '' }),
        worker('a', { unschedulable: true }),
        tainted('NoExecute'),
      ];
      for (const edited of edits) {
        expect((await disturbed(worker('a'), edited)).join()).to.include('node a');
        expect((await disturbed(edited, worker('a'))).join()).to.include('node a');
        expect(await disturbed(edited, edited)).to.deep.equal([]);
      }
      for (const edited of [tainted('NoSchedule'), worker('a', { unschedulable: false }, { team: 'qa' })])
        expect(await disturbed(worker('a'), edited)).to.deep.equal([]);
    });

    it("waits after a cordon's undo for its taint to go, unless someone else has cordoned the node", async () => {
      const [{ settles }] = await effects(worker('a'), worker('a', { unschedulable: true }));
      const settle = () => on((cluster) => waitOut(cluster, settles[0], true));
      const taints = [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' }];
      await settle();
      mock.apply('MODIFIED', worker('a', { taints }));
      expect((await rejection(settle())).message).to.include('still has the taint');
      mock.apply('MODIFIED', worker('a', { taints, unschedulable: true }));
      await settle();
    });

    it('takes a NoExecute taint for permanent where it may evict a bare pod', async () => {
      const isFinal = async () => (await effects(worker('a'), tainted('NoExecute'))).some((one) => one.permanent);
      const tolerating = (toleration: object) =>
        mock.apply('ADDED', podOn('a', 'lone', { ...bare, spec: { tolerations: [toleration] } }));
      tolerating({ key: 'k', operator: 'Exists' });
      expect(await isFinal()).to.equal(false);
      for (const toleration of [
        { key: 'k', value: 'other' },
        { operator: 'Exists', tolerationSeconds: 5 },
      ]) {
        tolerating(toleration);
        expect(await isFinal()).to.equal(true);
      }
      tolerating({ operator: 'Exists' });
      mock.intercept = (request, response) => request.url.includes('/pods') && !!response.writeHead(403).end();
      expect(await isFinal()).to.equal(true);
    });

    it("lets someone's pod go only if it comes back, has ended or is going", async () => {
      const variants = [
        [{}, true],
        [{ metadata: { ownerReferences: [], annotations: { 'kubernetes.io/config.mirror': 'x' } } }, true],
        [{ ...bare, status: { phase: 'Succeeded' } }, true],
        [{ metadata: { ownerReferences: [], deletionTimestamp: 'now' } }, true],
        [bare, false],
        [{ metadata: { ownerReferences: [{ kind: 'ConfigMap' }] } }, false],
      ] as const;
      for (const [variant, replaced] of variants) {
        expect(await effects(podOn('a', 'p', variant), undefined)).to.deep.equal([
          { disturbs: 'evicts pod shop/p', replaced },
        ]);
      }
      expect(await effects(podOn('a', 'p', bare), undefined, true)).to.deep.equal([]);
    });

    for (const group of ['nodemaintenance.medik8s.io', 'nodemaintenance.kubevirt.io', 'kubevirt.io']) {
      it(`knows a NodeMaintenance of ${group}`, async () => {
        const apiVersion = `${group}/${group === 'kubevirt.io' ? 'v1alpha1' : 'v1beta1'}`;
        const made = { apiVersion, kind: 'NodeMaintenance', metadata: { name: 'm' }, spec: { nodeName: 'a' } };
        const settles = [{ name: 'node-out-of-maintenance', args: { node: 'a', apiVersion } }];
        expect(await effects(undefined, made)).to.deep.equal([
          { disturbs: 'drains node a', permanent: undefined, settles },
        ]);
        expect(await effects(made, made)).to.deep.equal([]);
        expect(await effects(undefined, { ...made, spec: undefined })).to.deep.equal([]);
        for (const [object, harm] of [
          [worker('a', { unschedulable: true }), 'lifts the cordon'],
          [podOn('a', 'lone', bare), 'evicts pod shop/lone'],
        ] as const) {
          mock.apply('ADDED', object);
          expect((await effects(undefined, made))[0].permanent).to.include(harm);
        }
      });
    }

    it('knows a LoadBalancer Service, made or edited into one, and waits for its cleanup after the edit back', async () => {
      const service = (type: string, finalizers = []) => ({
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { namespace: 'shop', name: 'web', finalizers },
        spec: { type },
      });
      const [plain, balanced] = [service('ClusterIP'), service('LoadBalancer')];
      expect(await disturbed(undefined, plain)).to.deep.equal([]);
      expect(await disturbed(balanced, balanced)).to.deep.equal([]);
      expect(await disturbed(undefined, balanced)).to.deep.equal(['creates a cloud load balancer']);
      expect((await effects(balanced, plain))[0].permanent).to.include('deletes the load balancer');

      const [{ settles }] = await effects(plain, balanced);
      const settle = () => on((cluster) => waitOut(cluster, settles[0], true));
      mock.apply('ADDED', service('ClusterIP', ['service.kubernetes.io/load-balancer-cleanup']));
      expect((await rejection(settle())).message).to.include('still has the finalizer');
      mock.apply('MODIFIED', plain);
      await settle();
    });
  });

  it("finds a lost run's private taint, and no other", async () => {
    const item = { key: 'reverify.io/private', value: '0123abcd', effect: 'PreferNoSchedule' };
    mock.apply('MODIFIED', worker('a', { taints: [{ ...item, key: 'theirs' }, item] }));
    const { strays } = await on((cluster) => findStrays(cluster));
    expect(strays.map(({ runId }) => runId)).to.deep.equal(['0123abcd']);
    expect(strays[0].step).to.deep.include({
      uid: 'a',
      edits: [{ path: ['spec', 'taints', [item]], before: null, written: item, made: 1 }],
    });
  });

  describe('images', () => {
    const stream = (name: string) => ({
      apiVersion: 'image.openshift.io/v1',
      kind: 'ImageStream',
      metadata: { namespace: 'openshift', name },
      status: { tags: [{ tag: 'latest', items: [{ dockerImageReference: `mirror.test/${name}` }] }] },
    });
    const meet = (need: any, cluster: any, { settings }: any, explains?: (sentence: string) => void) =>
      need.meet({ cluster, settings, costs() {}, explains });

    it('hands out a plain pod that old and new releases admit', async () => {
      mock.apply('ADDED', stream('cli'));
      const at = (release: string) => on<any>((cluster, scope) => meet(workloads(), cluster, scope), {}, { release });
      const [old, current] = [await at('4.3'), await at('4.20')];
      expect(old.image).to.equal('mirror.test/cli');
      const pod = current.manifest({ name: 'p' });
      expect(pod).to.deep.equal(JSON.parse(JSON.stringify(pod)));
      expect(pod).to.deep.include({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'p', annotations: { 'openshift.io/required-scc': 'restricted-v2' } },
      });
      expect(pod.spec).to.include({ restartPolicy: 'Always' }).and.not.have.property('nodeName');
      const always = ['allowPrivilegeEscalation', 'capabilities'];
      expect(pod.spec.containers[0].securityContext).to.have.keys(...always, 'runAsNonRoot', 'seccompProfile');
      const { spec } = old.manifest({ name: 'p', node: 'a', command: ['true'] });
      expect(spec).to.include({ nodeName: 'a', restartPolicy: 'Never' });
      expect(spec.containers[0].securityContext).to.have.keys(always);
    });

    it('keeps the debug image that it saw before a reboot, and says when there is none', () =>
      on(
        async (cluster, scope) => {
          const said: string[] = [];
          await meet(nodeAccess(), cluster, scope, (sentence) => said.push(sentence));
          mock.apply('ADDED', stream('tools'));
          await meet(nodeAccess(), cluster, scope, (sentence) => said.push(sentence));
          mock.apply('DELETED', stream('tools'));
          expect(await debugImage(cluster)).to.equal('mirror.test/tools');
          expect(said).to.have.length(1);
          expect(said[0]).to.match(/from the internet.*images\.debug/);
        },
        { oc: 'true' },
      ));

    const withOc = (script: string, deadlines = {}) => {
      const oc = join(scratch(), 'oc');
      writeFileSync(oc, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      const said: string[] = [];
      const meeting = (cluster, scope) => meet(nodeAccess(), cluster, scope, (sentence) => said.push(sentence));
      return on(meeting, { oc, deadlines }).then(() => said);
    };

    it('waits for an oc that takes longer to start than an API request may', async () => {
      expect((await withOc('exec sleep 3', { request: '2s' })).join()).to.include('images.debug');
    });

    it('names the deadline that a hanging oc has missed, and quotes one that fails', async () => {
      expect((await rejection(withOc('exec sleep 5', { command: '100ms', request: '1s' }))).message).to.match(
        /oc version --client did not finish within 100ms \(deadlines\.command\)\.$/,
      );
      expect((await rejection(withOc('echo no libc >&2; exit 1'))).message).to.match(/oc does not work: no libc$/);
    });
  });
});
