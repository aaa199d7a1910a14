import type { Cluster } from '../cluster/cluster.ts';
import { done, pending, type WaitTerms } from '../cluster/observe/wait.ts';
import { excerptOf, parseKubeletConf, type KubeletSettings } from '../node/kubelet-conf.ts';
import { attach } from '../scenario/findings.ts';
import { Inconclusive, Regression } from '../scenario/outcomes.ts';
import { kubeletConfIn } from './ignition.ts';
import {
  group,
  kubeletConfigs,
  machineConfigPools,
  sourcesOf,
  type KubeletConfig,
  type MachineConfigPool,
} from './kinds.ts';
import { answerTo, carryOver } from './kubelet-config.ts';
import { selectorLabel } from './marks.ts';
import { degradationOf } from './pool-state.ts';

const noPoolMessage = 'could not find any MachineConfigPool';

/** A KubeletConfig that this run has created. */
export interface CreatedConfig {
  name: string;
  settings: KubeletSettings;
  /** What the pool was rendered from just before. */
  before: { rendered?: string; sources: string[] };
}

export interface AppliedConfig extends CreatedConfig {
  machineConfig: string;
}

/** A MachineConfigPool that a spec gives KubeletConfigs to. A new one is created on first use, and has no nodes. */
export class Pool {
  private created?: Promise<unknown>;

  constructor(
    protected readonly cluster: Cluster,
    readonly name: string,
    protected readonly terms: { isNew: boolean; owner?: KubeletConfig },
  ) {}

  /** Gives the pool the label that this run's KubeletConfigs select. Its value is unique to the run and the pool. */
  async label(): Promise<void> {
    await this.current();
    await this.cluster.change.label(machineConfigPools, { name: this.name }, selectorLabel, this.labelValue);
  }

  /** Creates a KubeletConfig, and waits until the pool is rendered from it. Label the pool first. */
  async applyKubeletConfig(settings: KubeletSettings): Promise<AppliedConfig> {
    return this.rendered(await this.createKubeletConfig(settings), { deadline: 'controller', blame: 'cluster' });
  }

  /** Creates a KubeletConfig, and waits for nothing. */
  async createKubeletConfig(settings: KubeletSettings): Promise<CreatedConfig> {
    const pool = await this.current();
    const name = this.cluster.uniqueName('reverify');
    const spec = {
      machineConfigPoolSelector: { matchLabels: { [selectorLabel]: this.labelValue } },
      ...carryOver(this.terms.owner, settings),
    };
    await this.cluster.change.create(kubeletConfigs, { metadata: { name }, spec });
    return { name, settings, before: { rendered: pool.spec.configuration?.name, sources: sourcesOf(pool) } };
  }

  /** Waits until the operator reports that the config selects no pool. */
  unmatched({ name }: CreatedConfig): Promise<void> {
    return this.cluster.waitForObject(
      kubeletConfigs,
      { name },
      {
        who: `KubeletConfig ${name}`,
        to: 'report that it selects no pool',
        deadline: 'controller',
        blame: 'cluster',
        until: (config) => {
          const answer = answerTo(config);
          if (!answer) return pending('the operator has not answered');
          if (!answer.accepted && answer.message.includes(noPoolMessage)) return done();
          throw new Inconclusive(
            `KubeletConfig ${name} selects no pool, yet it was ${answer.accepted ? 'accepted' : `rejected with: ${answer.message}`}`,
          );
        },
      },
    );
  }

  /** Waits until the operator has accepted the config and the pool's target holds its kubelet.conf. */
  async rendered(config: CreatedConfig, acceptance: Pick<WaitTerms, 'deadline' | 'blame'>): Promise<AppliedConfig> {
    const machineConfig = await this.accepted(config, acceptance);
    const ours = await kubeletConfIn(this.cluster, machineConfig);
    const { rendered, sources } = config.before;
    // Before 4.7 a second config rewrites the first one's MachineConfig, so the pool lists it already.
    const isRewrite =
      rendered !== undefined &&
      sources.includes(machineConfig) &&
      (await kubeletConfIn(this.cluster, rendered)) !== ours;
    const target = await this.target(
      `be rendered from ${machineConfig}`,
      (pool) => sourcesOf(pool).includes(machineConfig) && !(isRewrite && pool.spec.configuration?.name === rendered),
    );
    if ((await kubeletConfIn(this.cluster, target)) !== ours) {
      throw new Inconclusive(
        `In pool ${this.name} another MachineConfig overrides the kubelet.conf of ${machineConfig}, so the settings cannot reach a node.`,
      );
    }
    return { ...config, machineConfig };
  }

  /** Deletes the config that is in force, and waits until the pool is rendered anew. */
  async deleteKubeletConfig({ name }: AppliedConfig): Promise<void> {
    const before = (await this.current()).spec.configuration?.name;
    await this.cluster.change.delete(kubeletConfigs, { name });
    await this.target(`be rendered without ${name}`, (pool) => pool.spec.configuration?.name !== before);
  }

  /** The kubelet.conf that the pool's nodes would get. It is attached, and `fields` are quoted in the bug comment. */
  async renderedKubeletConf(fields: string[] = []): Promise<KubeletSettings> {
    const target = (await this.current()).spec.configuration?.name ?? '';
    const text = await kubeletConfIn(this.cluster, target);
    attach(`kubelet.conf of ${target}`, text, { excerpt: excerptOf(text, fields) });
    return parseKubeletConf(text, target);
  }

  private get labelValue(): string {
    return this.terms.isNew ? this.name : this.cluster.runId;
  }

  private async current(): Promise<MachineConfigPool> {
    if (this.terms.isNew) await (this.created ??= this.create());
    return this.cluster.get(machineConfigPools, { name: this.name });
  }

  private async create(): Promise<void> {
    await this.cluster.change.create(machineConfigPools, {
      metadata: { name: this.name },
      spec: {
        machineConfigSelector: {
          matchExpressions: [{ key: `${group}/role`, operator: 'In', values: ['worker', this.name] }],
        },
        nodeSelector: { matchLabels: { [`node-role.kubernetes.io/${this.name}`]: '' } },
      },
    });
    await this.target('be rendered', () => true);
  }

  private accepted({ name, settings }: CreatedConfig, terms: Pick<WaitTerms, 'deadline' | 'blame'>): Promise<string> {
    return this.cluster.waitForObject(
      kubeletConfigs,
      { name },
      {
        ...terms,
        who: `KubeletConfig ${name}`,
        to: 'get accepted',
        until: (config) => {
          if (!config) throw new Inconclusive(`KubeletConfig ${name} was deleted by someone else.`);
          const answer = answerTo(config);
          if (!answer) return pending('the operator has not answered');
          if (answer.accepted) return done(answer.machineConfig);
          // Only these are final. The operator tries again after anything else.
          if (!/not allowed|cannot be set|max number|invalid|could not be/i.test(answer.message))
            return pending(`its last condition is Failure: ${answer.message}`);
          const isAboutOurs = Object.keys(settings).some((field) => answer.message.includes(field));
          throw new (isAboutOurs ? Regression : Inconclusive)(`KubeletConfig ${name} was rejected: ${answer.message}`);
        },
      },
    );
  }

  /** Waits for a rendered config that satisfies the condition, and returns its name. */
  private target(to: string, isWanted: (pool: MachineConfigPool) => boolean): Promise<string> {
    return this.cluster.waitForObject(
      machineConfigPools,
      { name: this.name },
      {
        who: `pool ${this.name}`,
        to,
        deadline: 'controller',
        blame: 'cluster',
        until: (pool) => {
          if (!pool) throw new Inconclusive(`Pool ${this.name} was deleted by someone else.`);
          const rendered = pool.spec.configuration?.name;
          return rendered && isWanted(pool)
            ? done(rendered)
            : pending(degradationOf(pool) ?? `its target is ${rendered ?? 'not set'}`);
        },
      },
    );
  }
}
