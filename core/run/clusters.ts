import { randomBytes } from 'node:crypto';
import { OcCommands } from '../cluster/change/commands.ts';
import { clusterLedgerPlace, Ledger } from '../cluster/change/ledger.ts';
import type { Fence } from '../cluster/change/undo-step.ts';
import { Cluster } from '../cluster/cluster.ts';
import { Api, hasStatus } from '../cluster/connection/api.ts';
import { resolveKubeconfig } from '../cluster/connection/kubeconfig.ts';
import { clusterOperators } from '../cluster/health.ts';
import { apiBehind, hubDriver, type HubRecord } from '../cluster/hub.ts';
import { clusterVersions, identify, infrastructures, type Identity } from '../cluster/identity.ts';
import { internal } from '../cluster/internal.ts';
import { nodes, type Name } from '../cluster/kinds.ts';
import { Permissions, toDo } from '../cluster/permissions.ts';
import { NotApplicable } from '../scenario/outcomes.ts';
import type { ClusterInfo } from '../scenario/result.ts';
import type { Settings } from '../settings/schema.ts';

const toIdentify = [
  ...toDo(['get'], clusterVersions),
  ...toDo(['get'], infrastructures),
  ...toDo(['list'], nodes),
  ...toDo(['get', 'list'], clusterOperators),
];

export interface OpenHub {
  cluster: Cluster;
  record: HubRecord;
}

/** The clusters of one run: the target, and perhaps a hub and the cluster reached through it. Each is opened on first use. */
export class RunClusters {
  /** Absent with a hub alone. */
  private readonly targetApi?: Api;
  readonly hubApi?: Api;
  private readonly runId = randomBytes(4).toString('hex');
  private readonly opened: { target?: Cluster; hub?: OpenHub; managed?: Cluster } = {};

  /** Only reads kubeconfigs, and throws UsageError for a bad one. */
  constructor(
    private readonly settings: Settings,
    private readonly onLedgerLost?: (error: Error) => void,
  ) {
    const { kubeconfig, context, hubKubeconfig, deadlines } = settings;
    if (hubKubeconfig) this.hubApi = new Api(resolveKubeconfig({ kubeconfig: hubKubeconfig }), deadlines);
    // Beside a hub, ~/.kube/config is not assumed to be the target: as likely as not it is the hub.
    const hubAlone = hubKubeconfig && !kubeconfig && !context && !process.env.KUBECONFIG;
    if (!hubAlone) this.targetApi = new Api(resolveKubeconfig({ kubeconfig, context }), deadlines);
  }

  get hasTarget(): boolean {
    return this.targetApi !== undefined;
  }

  get openHub(): OpenHub | undefined {
    return this.opened.hub;
  }

  /** Those opened so far, one for each ledger, in the order in which they are cleaned up. */
  get all(): Cluster[] {
    const { target, managed, hub } = this.opened;
    return [
      target,
      managed?.[internal].ledger === target?.[internal].ledger ? undefined : managed,
      hub?.cluster,
    ].filter((cluster) => cluster !== undefined);
  }

  /** The cluster that results are filed under, as far as it is known. */
  describe(viaHub = false): ClusterInfo {
    const { target, managed } = this.opened;
    const { name, version, platform, topology, server } =
      ((viaHub ? managed : undefined) ?? target ?? managed)?.identity ?? this.unidentified();
    return { name, version, platform, topology, server };
  }

  async target(): Promise<Cluster> {
    if (!this.targetApi)
      throw new NotApplicable(
        `With a hub alone, only ${hubDriver().product} checks run. Give --kubeconfig for the others.`,
      );
    const target = this.opened.target ?? (await this.open(this.targetApi, this.settings.clusterName));
    return (this.opened.target ??= target);
  }

  /** The record is read afresh each time, since its state may have changed. */
  async hub(named = hubDriver().recordNamedIn(this.settings)): Promise<OpenHub> {
    const api = this.hubApi;
    if (!api) throw new NotApplicable(`No ${hubDriver().product} hub is given. Name one with --hub-kubeconfig.`);
    // Only the record's namespace may be open to us, so the hub is not asked what it is.
    const identity: Identity = {
      name: 'hub',
      version: 'unknown',
      platform: 'unknown',
      topology: 'highly available',
      server: api.connection.cluster.server,
    };
    const reader = new Cluster(api, identity, this.ledger(api, clusterLedgerPlace));
    const record = await hubDriver().find(reader, { name: named, clusterId: this.opened.target?.identity.clusterId });
    const { namespace, name } = record.name;
    const cluster =
      this.opened.hub?.cluster ??
      new Cluster(
        api,
        identity,
        this.ledger(api, { namespace, name: `reverify-${name}` }, record.fence),
        new OcCommands('oc --kubeconfig "$HUB_KUBECONFIG"'),
      );
    return (this.opened.hub = { cluster, record });
  }

  async managed({ cluster: hub, record }: OpenHub): Promise<Cluster> {
    if (this.opened.managed) return this.opened.managed;
    const managed = await this.open(
      apiBehind(hub, await record.kubeconfig(hub)),
      this.hasTarget ? undefined : this.settings.clusterName,
    );
    const { target } = this.opened;
    const isTarget =
      target?.identity.clusterId !== undefined && target.identity.clusterId === managed.identity.clusterId;
    // Another check may have got there meanwhile, and a cluster must have only one ledger.
    return (this.opened.managed ??= isTarget
      ? new Cluster(managed[internal].api, target.identity, target[internal].ledger)
      : managed);
  }

  private async open(api: Api, name: string | undefined): Promise<Cluster> {
    const identity = await identify(api).catch(async (error: unknown) => {
      if (hasStatus(error, 403)) await new Permissions(api).require(toIdentify);
      throw error;
    });
    return new Cluster(api, { ...identity, name: name ?? identity.name }, this.ledger(api, clusterLedgerPlace));
  }

  private ledger(api: Api, place: Name, fence?: Fence): Ledger {
    return new Ledger(api, place, {
      runId: this.runId,
      heartbeatMs: this.settings.heartbeat,
      fence,
      onLost: this.onLedgerLost,
    });
  }

  private unidentified(): ClusterInfo {
    const server = (this.targetApi ?? this.hubApi)?.connection.cluster.server ?? '';
    const name =
      this.settings.clusterName ??
      (this.hasTarget ? undefined : hubDriver().recordNamedIn(this.settings)) ??
      new URL(server).hostname;
    return { name, version: 'unknown', platform: 'unknown', topology: 'unknown', server };
  }
}
