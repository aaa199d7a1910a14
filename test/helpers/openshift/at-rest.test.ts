import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { undo } from '../../../core/cluster/change/undo.ts';
import { defineKind, namespaces } from '../../../core/cluster/kinds.ts';
import { ownNamespace } from '../../../core/cluster/namespaces.ts';
import { policyAgainstReboot } from '../../../helpers/machine-config/obstacles.ts';
import { nodeAccess } from '../../../helpers/node/index.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

const object = (apiVersion: string, kind: string, name: string, more: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...more,
});
const operator = (name: string, ...types: string[]) =>
  object('config.openshift.io/v1', 'ClusterOperator', name, {
    status: { conditions: ['Available', ...types].map((type) => ({ type, status: 'True' })) },
  });
const apiServers = (revisions: number[], reason = 'EncryptionDisabled') =>
  object('operator.openshift.io/v1', 'KubeAPIServer', 'cluster', {
    status: {
      latestAvailableRevision: Math.max(...revisions),
      nodeStatuses: revisions.map((currentRevision) => ({ currentRevision })),
      conditions: [{ type: 'Encrypted', reason }],
    },
  });
const configs = defineKind('config.openshift.io/v1', 'APIServer');
const scc = object('security.openshift.io/v1', 'SecurityContextConstraints', 'privileged');

describe('on OpenShift', () => {
  let mock: MockApi;
  beforeEach(async () => {
    const config = object(configs.apiVersion, configs.kind, 'cluster', { spec: {} });
    mock = await MockApi.start([config, operator('kube-apiserver'), operator('sick', 'Degraded'), apiServers([7, 7])]);
  });
  afterEach(() => mock.stop());
  const on = <T>(work: (cluster: any, scope: any) => Promise<T>, deadlines = {}) =>
    inScope({ oc: 'true', deadlines: { operatorQuiet: '400ms', ...deadlines } }, (scope) =>
      work(clusterAt(mock.url, scope), scope),
    );
  const encrypt = (cluster) =>
    cluster.change.set(configs, { name: 'cluster' }, ['spec', 'encryption'], { type: 'aescbc' });

  /** The wait must outlast each of these states but the last, although each lasts longer than the quiet period. */
  async function endsOnlyAfter(wait: () => Promise<unknown>, first: object, ...states: object[][]) {
    let ended = false;
    mock.apply('MODIFIED', first);
    const waiting = wait().finally(() => (ended = true));
    for (const state of states) {
      await sleep(550);
      expect(ended, `ended before ${JSON.stringify(state)}`).to.equal(false);
      state.forEach((changed) => mock.apply('MODIFIED', changed));
    }
    return waiting;
  }

  it('waits for operators, revisions and encryption, after a write and again after its undo', () =>
    on(async (cluster) => {
      await encrypt(cluster);
      await endsOnlyAfter(
        () => cluster.settled(),
        operator('kube-apiserver', 'Progressing'),
        [apiServers([8, 7]), operator('kube-apiserver')],
        [apiServers([8, 8], 'EncryptionInProgress')],
        [apiServers([8, 8], 'EncryptionCompleted')],
      );
      const report = await endsOnlyAfter(() => undo(cluster), apiServers([9, 8]), [apiServers([9, 9])]);
      expect([report, cluster.ledger.steps]).to.deep.equal([{ errors: [], conflicts: [] }, []]);
    }));

  it('waits for an operator that notices the undo late, and is not restored while that stays degraded', () =>
    on(
      async (cluster) => {
        await encrypt(cluster);
        mock.intercept = ({ url }) => {
          if (/clusteroperators.*watch/.test(url)) mock.apply('MODIFIED', operator('kube-apiserver', 'Degraded'));
          return false;
        };
        expect((await undo(cluster)).errors.join()).to.include('ClusterOperator kube-apiserver is Degraded');
        expect(cluster.ledger.steps.map(({ action }) => action)).to.deep.equal(['wait']);
      },
      { operatorQuiet: '2s', operators: '3s' },
    ));

  it("waits for someone's workload to be rolled out as it was", () =>
    on(async (cluster) => {
      const metadata = { namespace: 'shop', name: 'web' };
      const web = (replicas: number, status: object) => ({
        ...object('apps/v1', 'Deployment', ''),
        metadata: { ...metadata, uid: 'web' },
        spec: { replicas },
        status,
      });
      mock.apply('ADDED', web(3, { replicas: 3, updatedReplicas: 3, readyReplicas: 2 }));
      await cluster.change.set(defineKind('apps/v1', 'Deployment'), metadata, ['spec', 'replicas'], 0);
      const states = [1, 2].map((readyReplicas) => [web(3, { replicas: 3, updatedReplicas: 3, readyReplicas })]);
      expect((await endsOnlyAfter(() => undo(cluster), web(0, {}), ...states)).errors).to.deep.equal([]);
    }));

  describe("the check's namespace", () => {
    const giveAccount = (more: object = {}) =>
      mock.apply('MODIFIED', {
        ...object('v1', 'ServiceAccount', ''),
        metadata: { namespace: 'reverify-abcdef12', name: 'default' },
        ...more,
      });
    const enforced = async (cluster) => {
      const name = await ownNamespace(cluster, 'restricted');
      return (await cluster.get(namespaces, { name })).metadata.labels['pod-security.kubernetes.io/enforce'];
    };

    it('leaves Pod Security to a cluster that has SCCs', async () => {
      [scc, giveAccount()].forEach((one) => mock.apply('ADDED', one));
      expect(await on(enforced)).to.equal(undefined);
    });

    it("enforces it on any other, and a refusal by that label is not the product's", () =>
      on(async (cluster, { premises }) => {
        giveAccount();
        expect(await enforced(cluster)).to.equal('restricted');
        const [look] = premises.values();
        expect(await look()).to.equal(undefined);
        const metadata = { namespace: 'reverify-abcdef12', name: 'e' };
        mock.apply('ADDED', {
          ...object('v1', 'Event', ''),
          metadata,
          message: 'Error creating: violates PodSecurity',
        });
        expect(await look()).to.include('enforces a Pod Security level');
      }));

    it("is ready only with the internal registry's pull secret", () =>
      on(async (cluster) => {
        mock.apply(
          'ADDED',
          object('imageregistry.operator.openshift.io/v1', 'Config', 'cluster', {
            spec: { managementState: 'Managed' },
          }),
        );
        await endsOnlyAfter(() => enforced(cluster), giveAccount(), [
          { ...mock.all.at(-1), imagePullSecrets: [{ name: 's' }] },
        ]);
      }));
  });

  it('finds a missing right to an SCC before anything changes', async () => {
    mock.apply('ADDED', scc);
    const meet = (cluster, { settings }) => nodeAccess().meet({ cluster, settings, costs() {} });
    await on(meet);
    const message = 'pods "p" is forbidden: unable to validate against any security context constraint';
    mock.intercept = ({ url }, response) =>
      /pods\?dryRun/.test(url) && !!response.writeHead(403).end(JSON.stringify({ message }));
    expect((await rejection(on(meet))).message).to.match(/permissions are missing.*use securitycontextconstraints/s);
  });

  it('does not take a guard that may not be read for clear', async () => {
    mock.apply('ADDED', object('operator.openshift.io/v1', 'MachineConfiguration', 'cluster'));
    expect(await on(policyAgainstReboot)).to.equal(undefined);
    mock.answers['/apis/authorization.k8s.io/v1/selfsubjectaccessreviews'] = { status: { allowed: false } };
    expect((await rejection(on(policyAgainstReboot))).message).to.include(
      'get machineconfigurations.operator.openshift.io',
    );
  });
});
