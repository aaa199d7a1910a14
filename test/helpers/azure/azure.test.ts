import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { scaleSetNodes } from '../../../helpers/azure/index.ts';
import { loadBalancerRemoved } from '../../../helpers/load-balancer/removal.ts';
import { settle as waitOut } from '../../../core/cluster/change/settle.ts';
import type { Cluster } from '../../../core/cluster/cluster.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { resultsIn, reverify, scratch } from '../../support/cli.ts';
import { writeKubeconfig } from '../../support/front.ts';
import { attemptOn } from '../../support/judged.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

const compute = 'azure:///subscriptions/0/resourceGroups/aro/providers/Microsoft.Compute';
const node = (
  name: string,
  { role = 'compute', ready = 'True', since = 'monday', bootID = 'first', ...more }: any = {},
) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, uid: name, labels: { [`node-role.kubernetes.io/${role}`]: 'true' }, ...more.metadata },
  spec: { providerID: `${compute}/virtualmachinescalesets/ss-${role}/virtualMachines/${name}`, ...more.spec },
  status: {
    conditions: [{ type: 'Ready', status: ready, lastTransitionTime: since }],
    nodeInfo: { bootID },
    addresses: [{ type: 'InternalIP', address: more.address ?? '10.0.0.4' }],
  },
});
const nodes = () => [node('m', { role: 'master' }), node('a'), node('b')];

describe('BZ-1703512, on a mock of OpenShift 3.11', () => {
  let mock: MockApi;
  let timeline: string[];
  let cluster: Cluster | undefined;
  afterEach(async () => {
    // A held ledger would go on beating against the stopped server.
    await cluster?.ledger.release();
    cluster = undefined;
    await mock.stop();
  });

  function tell({ metadata: { namespace, name } }: any, reason: string, warning?: string) {
    timeline.push(reason);
    mock.apply('ADDED', {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { namespace, name: `${name}.${timeline.length}` },
      involvedObject: { kind: 'Service', namespace, name },
      ...{ reason, type: warning ? 'Warning' : 'Normal', message: warning ?? reason },
    });
  }
  const giveAddress = (service: any) => {
    tell(service, 'EnsuringLoadBalancer');
    mock.apply('MODIFIED', { ...service, status: { loadBalancer: { ingress: [{ ip: '10.0.0.99' }] } } });
    tell(service, 'EnsuredLoadBalancer');
  };
  /** With no finalizer, the Service is long gone when Azure is done. */
  const removeLater = (service: any) => void setTimeout(() => tell(service, 'DeletedLoadBalancer'), 500);

  /** No ClusterVersion, Infrastructure, tools image or finalizer. The controllers are played here. */
  async function start({ objects = nodes(), onCreate = giveAddress, onDelete = removeLater } = {}) {
    const image = { tag: 'latest', items: [{ dockerImageReference: 'registry.test/httpd' }] };
    const metadata = { namespace: 'openshift', name: 'httpd' };
    const stream = { apiVersion: 'image.openshift.io/v1', kind: 'ImageStream', metadata, status: { tags: [image] } };
    mock = await MockApi.start([...objects, stream]);
    timeline = [];
    mock.answers['/version'] = { gitVersion: 'v1.11.0+d4cacc0' };
    mock.answers['/version/openshift'] = { gitVersion: 'v3.11.141' };
    const reactions = {
      'ADDED Namespace': ({ metadata: { name } }) =>
        mock.apply('ADDED', {
          apiVersion: 'v1',
          kind: 'ServiceAccount',
          metadata: { namespace: name, name: 'default' },
        }),
      'ADDED Pod': (pod) =>
        mock.apply('MODIFIED', { ...pod, status: { conditions: [{ type: 'Ready', status: 'True' }] } }),
      'ADDED Service': onCreate,
      'DELETED Service': onDelete,
      'DELETED Namespace': () => timeline.push('namespace deleted'),
    };
    const apply = mock.apply.bind(mock);
    mock.apply = (type, given) => {
      const object = apply(type, given);
      reactions[`${type} ${object.kind}`]?.(object);
      return object;
    };
  }

  it('passes through the command, and keeps the namespace until the load balancer has gone', async () => {
    let service: any;
    await start({ onCreate: (created) => giveAddress((service = created)) });
    const [out, kubeconfig] = [scratch(), writeKubeconfig({ cluster: { server: mock.url }, user: {} })];
    const { exitCode, all } = await reverify(
      ['run', '--kubeconfig', kubeconfig, '--bug', '1703512', '--allow-disruption', '--out', out],
      { env: { REVERIFY_AZURE_SETTLE_FOR: '100ms' } },
    );
    expect(exitCode, all).to.equal(0);
    const { verdict, check } = resultsIn(out);
    expect(verdict.clusters[0]).to.include({ version: '3.11.141', platform: 'Azure' });
    expect(check('BZ-1703512').notes[0]).to.match(/no-regression check.*pending/);
    expect(timeline.slice(-2)).to.deep.equal(['DeletedLoadBalancer', 'namespace deleted']);
    expect(service.metadata.annotations).to.deep.equal({
      'service.beta.kubernetes.io/azure-load-balancer-internal': 'true',
    });
    const pods = mock.all.filter(({ kind }) => kind === 'Pod');
    expect(pods.map(({ spec }) => spec.nodeName)).to.have.members(['a', 'b']);
    expect(JSON.stringify(pods)).not.to.include('seccompProfile');
    expect(mock.all.filter(({ kind }) => /Service$|Namespace|ConfigMap/.test(kind))).to.deep.equal([]);
  });

  const old = { release: '3.11', platform: 'Azure' };
  const outcomeOf = async (work: Promise<unknown>) => {
    const error = await rejection(work);
    return `${statusOf(error)}: ${error.message}`;
  };
  /** The check's steps without its backends. `meanwhile` runs once the nodes are recorded. */
  async function steps(scope: any, meanwhile = () => undefined as unknown) {
    cluster = clusterAt(mock.url, scope, old);
    const scaleSets = await scaleSetNodes().meet({ cluster, settings: scope.settings, costs() {} });
    const watch = await scaleSets.watchNodes();
    await meanwhile();
    const balancer = await scaleSets.createLoadBalancer({ namespace: 'own', labels: {} }, watch);
    await balancer.addressed();
    await balancer.delete();
    expect(await watch.disturbances()).to.deep.equal([]);
    return scope.findings;
  }
  const verify = (meanwhile?: () => unknown, loadBalancer = '10s') =>
    inScope({ deadlines: { loadBalancer }, azure: { settleFor: '200ms' } }, (scope) => steps(scope, meanwhile));
  const change = (name: string, how: object) => mock.apply('MODIFIED', node(name, how));
  const removeAtOnce = (service: any) => tell(service, 'DeletedLoadBalancer');

  it('skips Azure nodes that are single virtual machines', async () => {
    await start({ objects: [node('a', { spec: { providerID: `${compute}/virtualMachines/a` } })] });
    expect(await outcomeOf(verify())).to.match(/^skipped: .*OpenShift 4 normally/);
  });

  it('is broken, not skipped, when the workers are sick or cordoned', async () => {
    await start({ objects: [node('a', { ready: 'False' })] });
    expect(await outcomeOf(verify())).to.equal('broken: The scale-set node a is not Ready.');
    change('a', { spec: { unschedulable: true } });
    expect(await outcomeOf(verify())).to.equal('broken: No scale-set worker is schedulable.');
  });

  const disturbances: Record<string, [() => unknown, RegExp]> = {
    'fails on a reboot': [
      () => change('a', { bootID: 'second' }),
      /^failed: .*a rebooted \(boot id first, then second/,
    ],
    "fails on a master's brief unreadiness": [
      () => ['False', 'True'].map((ready) => change('m', { role: 'master', ready })),
      /^failed: .*m went unready/,
    ],
    'fails on a dip that only its time gives away': [
      () => change('a', { since: 'tuesday' }),
      /^failed: .*a went unready/,
    ],
    'fails on a new Node of the same name': [
      () => change('a', { metadata: { uid: 'new' } }),
      /^failed: .*changed its UID/,
    ],
    'fails on a new address': [() => change('a', { address: '10.0.0.5' }), /^failed: .*a changed its addresses/],
    'fails on a deleted Node': [() => mock.apply('DELETED', node('b')), /^failed: .*b was deleted/],
    'is broken when someone cordoned the node before its reboot': [
      () => [change('a', { spec: { unschedulable: true } }), change('a', { bootID: 'second' })],
      /^broken: Node a rebooted .* it is cordoned/,
    ],
    'is broken when a node went unready while the API was away': [
      () => {
        let refusals = 1;
        mock.intercept = (request, response) =>
          request.url.includes('/services?limit') && refusals-- > 0 && !!response.writeHead(503).end();
        change('a', { since: 'tuesday' });
      },
      /^broken: .*the API was away/,
    ],
  };
  for (const [title, [meanwhile, outcome]] of Object.entries(disturbances)) {
    it(title, async () => {
      await start({ onDelete: removeAtOnce });
      expect(await outcomeOf(verify(meanwhile))).to.match(outcome);
    });
  }

  it('fails on a reboot after the deletion that a silent watch hides', async () => {
    await start({ onDelete: (service) => void [removeAtOnce(service), change('b', { bootID: 'second' })] });
    mock.intercept = (request, response) =>
      /nodes\?watch/.test(request.url) && !response.writeHead(200).flushHeaders()!;
    expect(await outcomeOf(verify())).to.match(/^failed: .*b rebooted/);
  });

  it('passes after an error that a retry cured, and says what another internal Service hides', async () => {
    const annotations = { 'service.beta.kubernetes.io/azure-load-balancer-internal': 'true' };
    const metadata = { namespace: 'shop', name: 'db', annotations };
    await start({
      objects: [...nodes(), { apiVersion: 'v1', kind: 'Service', metadata, spec: { type: 'LoadBalancer' } } as any],
      onCreate(service) {
        tell(service, 'CreatingLoadBalancerFailed', 'failed to ensure host in pool');
        setTimeout(() => giveAddress(service), 300);
      },
    });
    const { notes, charts, comparisons } = await verify();
    expect(notes[0]).to.include('Service shop/db keeps the nodes in the internal backend pool');
    expect((charts[0] as any).rows.map(({ label }) => label)).to.deep.equal(['m', 'a', 'b']);
    expect(comparisons.map(({ actual }) => actual)).to.deep.equal(['10.0.0.99', '[]']);
  });

  const withoutAddress: Record<string, [(service: any) => void, RegExp]> = {
    'fails when the provider cannot fill the pool': [
      (service) => tell(service, 'CreatingLoadBalancerFailed', 'failed to ensure host in pool'),
      /^failed: [^]*CreatingLoadBalancerFailed: failed to ensure host in pool/,
    ],
    'is broken on a quota': [
      (service) => tell(service, 'CreatingLoadBalancerFailed', 'QuotaExceeded'),
      /^broken: [^]*QuotaExceeded/,
    ],
    'is broken when no controller answers': [() => undefined, /^broken: [^]*no controller has taken it up/],
    'names the reboot that kept the address away': [() => change('a', { bootID: 'second' }), /^failed: .*a rebooted/],
  };
  for (const [title, [onCreate, outcome]] of Object.entries(withoutAddress)) {
    it(title, async () => {
      await start({ onCreate });
      expect(await outcomeOf(verify(undefined, '300ms'))).to.match(outcome);
    });
  }

  describe('beside other people', () => {
    const refuse = (isRefused: (body: string) => boolean) => {
      mock.intercept = (request, response) => {
        if (!request.url.includes('/services?dryRun')) return false;
        void text(request).then((body) =>
          isRefused(body + request.url)
            ? response.writeHead(403).end(JSON.stringify({ message: 'admission webhook "sre" denied the request' }))
            : response.writeHead(201).end(body),
        );
        return true;
      };
    };
    const judged = async (meanwhile?: () => unknown) => {
      const { status, reason } = await attemptOn(
        { deadlines: { loadBalancer: '300ms' }, azure: { settleFor: '200ms' } },
        (scope) => steps(scope, meanwhile),
      );
      return `${status}: ${reason}`;
    };
    const controller = (status: string) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: 'kube-system', name: 'c', labels: { 'openshift.io/component': 'controllers' } },
      status: { conditions: [{ type: 'Ready', status }] },
    });
    const takeUp = (service: any) => tell(service, 'EnsuringLoadBalancer');

    it('skips where a webhook refuses load balancers, but not where it only guards the namespace default', async () => {
      await start({ onDelete: removeAtOnce });
      refuse((request) => request.includes('"LoadBalancer"'));
      expect(await outcomeOf(verify(() => expect.fail('The need was met.')))).to.match(/^skipped: .*"sre" denied/);
      refuse((request) => request.includes('/default/'));
      await verify();
    });

    it('is broken when the Service was made a plain one', async () => {
      await start({
        onCreate: (service) =>
          void [takeUp(service), mock.apply('MODIFIED', { ...service, spec: { type: 'ClusterIP' } })],
      });
      expect(await judged()).to.match(/^broken: .*spec.type of Service .*"ClusterIP"/);
    });

    it('is broken when the controller stopped, unless it went down with the nodes', async () => {
      await start({ objects: [...nodes(), controller('True') as any], onCreate: takeUp });
      expect(await judged(() => mock.apply('DELETED', controller('True')))).to.match(
        /^broken: .*kube-system\/c has gone/,
      );
      await cluster.ledger.release();
      mock.all.filter(({ kind }) => /ConfigMap|Service$/.test(kind)).forEach((left) => mock.apply('DELETED', left));
      mock.apply('ADDED', controller('False'));
      expect(await judged(() => change('m', { role: 'master', bootID: 'second' }))).to.match(/^failed: .*m rebooted/);
    });

    it('is broken when the cloud takes a spot instance back', async () => {
      const spot = node('s', { metadata: { labels: { 'kubernetes.azure.com/scalesetpriority': 'spot' } } });
      await start({ objects: [...nodes(), spot], onDelete: removeAtOnce });
      expect(await judged(() => mock.apply('DELETED', spot))).to.match(/^broken: Node s was deleted.*spot instance/);
    });

    it('puts backends on the plainest of the fit workers', async () => {
      const tainted = (name: string, effect: string) => node(name, { spec: { taints: [{ key: 'k', effect }] } });
      await start({
        objects: [
          tainted('a', 'NoExecute'),
          tainted('b', 'NoSchedule'),
          node('c', { role: 'infra' }),
          node('d'),
          node('e'),
        ],
      });
      const hosts = [];
      await inScope({}, async (scope) => {
        const scaleSets = await scaleSetNodes().meet({
          cluster: clusterAt(mock.url, scope, old),
          settings: scope.settings,
          costs() {},
        });
        await scaleSets.startBackends({ start: ({ node }) => hosts.push(node), namespace() {} } as any);
      });
      expect(hosts).to.deep.equal(['d', 'e', 'b']);
    });
  });

  it('fails when the provider cannot empty the pool', async () => {
    await start({
      onDelete: (service) => tell(service, 'DeletingLoadBalancerFailed', 'failed to ensure backend pool'),
    });
    expect(await outcomeOf(verify(undefined, '300ms'))).to.match(/^failed: [^]*DeletingLoadBalancerFailed/);
  });

  it('waits after an undo only for a load balancer that was begun, and only where there is no finalizer', async () => {
    await start();
    const metadata = { namespace: 'own', name: 'internal' };
    const settle = (identity: object) =>
      inScope({ deadlines: { loadBalancer: '200ms' } }, (scope) =>
        waitOut(clusterAt(mock.url, scope, identity), loadBalancerRemoved(metadata), true),
      );
    await settle(old);
    tell({ metadata }, 'EnsuringLoadBalancer');
    expect(await outcomeOf(settle(old))).to.match(/^broken: [^]*no DeletedLoadBalancer event/);
    await settle({ release: '4.20' });
    tell({ metadata }, 'DeletedLoadBalancer');
    await settle(old);
  });
});
