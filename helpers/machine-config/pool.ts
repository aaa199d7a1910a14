import { isDeepStrictEqual } from 'node:util';
import {
  attach,
  done,
  fieldPremise,
  Inconclusive,
  nodes,
  pending,
  toCreate,
  type Cluster,
  type Premise,
  type WaitTerms,
} from 'reverify';
import type { Json, LabelSelector } from 'reverify/domain';
import {
  degradationOf,
  excerptOf,
  kubeletConfPath,
  machineConfigPools,
  parseKubeletConf,
  type KubeletSettings,
  type MachineConfigPool,
} from 'reverify/node';
import { waitForAcceptance, waitForNoMatch } from './acceptance.ts';
import { fileIn, ignitionWriting, kubeletConfIn } from './ignition.ts';
import { kubeletConfigs, machineConfigs, roleLabel, sourcesOf } from './kinds.ts';
import type { KubeletConfig, MachineConfig } from './kinds.ts';
import { carryOver, configInForce } from './kubelet-config.ts';
import { newPoolDraft, nodeRolePrefix, selectorLabel } from './marks.ts';
import { assumeAsSent, assumeInForce, overridingOf, requireNotOverridden } from './premises.ts';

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

/** The `spec` of a MachineConfig. `files`, texts by their paths, is short for a `config` that writes them. */
export type MachineConfigPlan = { files?: Record<string, string> } & Record<string, unknown>;

export interface PoolTerms {
  isNew: boolean;
  owner?: KubeletConfig;
  /** What the user can do where this pool will not serve. */
  advice?: string;
  maxUnavailable?: number;
  verifiesReturn?: boolean;
}

const promptly = { deadline: 'controller', blame: 'cluster' } as const;

/** A MachineConfigPool that a spec gives configs to. A new one is created on first use, and has no nodes. */
export class Pool {
  private created?: Promise<unknown>;
  /** This run's KubeletConfigs on the pool, oldest first. */
  private readonly live = new Map<string, { asSent: Premise; machineConfig?: string }>();

  constructor(
    protected readonly cluster: Cluster,
    readonly name: string,
    protected readonly terms: PoolTerms,
  ) {}

  /** Gives the pool the label that this run's KubeletConfigs select. Its value is unique to the run and the pool. */
  async label(): Promise<void> {
    await this.current();
    const name = { name: this.name };
    await this.cluster.change.label(machineConfigPools, name, selectorLabel, this.labelValue);
    fieldPremise(this.cluster, machineConfigPools, name, ['metadata', 'labels', selectorLabel], this.labelValue);
  }

  /** Labels the pool, and returns the `machineConfigPoolSelector` for a manifest of the spec's own. */
  async selector(): Promise<LabelSelector> {
    await this.label();
    return { matchLabels: { [selectorLabel]: this.labelValue } };
  }

  /** The labels that aim a MachineConfig of the spec's own at the pool. */
  async machineConfigLabels(): Promise<Record<string, string>> {
    await this.current();
    return { [roleLabel]: this.name };
  }

  /** Creates a KubeletConfig, and waits until the pool is rendered from it. Label the pool first. */
  async applyKubeletConfig(settings: KubeletSettings): Promise<AppliedConfig> {
    return this.rendered(await this.createKubeletConfig(settings), promptly);
  }

  /** Creates a KubeletConfig, and waits for nothing. */
  async createKubeletConfig(settings: KubeletSettings): Promise<CreatedConfig> {
    const pool = await this.current();
    const name = this.cluster.uniqueName('reverify');
    const spec = {
      machineConfigPoolSelector: { matchLabels: { [selectorLabel]: this.labelValue } },
      ...carryOver(this.terms.owner, settings),
    };
    const stored = await this.cluster.change.create(kubeletConfigs, { metadata: { name }, spec });
    this.live.set(name, { asSent: assumeAsSent(this.cluster, spec, stored) });
    return { name, settings, before: { rendered: pool.spec.configuration?.name, sources: sourcesOf(pool) } };
  }

  /** Waits until the operator reports that the config selects no pool. */
  unmatched({ name }: CreatedConfig): Promise<void> {
    return waitForNoMatch(this.cluster, name);
  }

  /** Waits until the operator has accepted the config and the pool's target holds its kubelet.conf. */
  async rendered(config: CreatedConfig, acceptance: Pick<WaitTerms, 'deadline' | 'blame'>): Promise<AppliedConfig> {
    const terms = { ...acceptance, pool: this.name, advice: this.terms.advice };
    const machineConfig = await waitForAcceptance(this.cluster, config, terms);
    await this.follow(config, machineConfig);
    return { ...config, machineConfig };
  }

  /** The same for a KubeletConfig that the spec has created itself, with `selector()`. */
  async renderedWith(name: string): Promise<AppliedConfig> {
    const stored = await this.cluster.get(kubeletConfigs, { name });
    const pool = await this.current();
    this.live.set(name, { asSent: assumeAsSent(this.cluster, stored.spec, stored) });
    const before = { rendered: pool.spec.configuration?.name, sources: sourcesOf(pool) };
    return this.rendered({ name, settings: stored.spec.kubeletConfig ?? {}, before }, promptly);
  }

  /** Changes these settings, removes those that are null, and keeps the rest. Waits until the pool is rendered from the result, where that is in force. */
  async editKubeletConfig(config: AppliedConfig, changes: KubeletSettings): Promise<AppliedConfig> {
    const { cluster } = this;
    const { name } = config;
    const [pool, { spec: former }] = await Promise.all([this.current(), cluster.get(kubeletConfigs, { name })]);
    const changed = (given: KubeletSettings = {}): KubeletSettings =>
      Object.fromEntries(Object.entries({ ...given, ...changes }).filter(([, value]) => value !== null));
    const spec = { ...former, kubeletConfig: changed(former.kubeletConfig) };
    if (isDeepStrictEqual(spec, former))
      throw new Error(`KubeletConfig ${name} has ${JSON.stringify(changes)} already.`);
    const edited = await cluster.change.set(
      kubeletConfigs,
      { name },
      ['spec', 'kubeletConfig'],
      spec.kubeletConfig as Json,
    );
    const settings = changed(config.settings);
    const asSent = assumeAsSent(cluster, { ...spec, kubeletConfig: { ...spec.kubeletConfig, ...settings } }, edited);

    const terms = { ...promptly, pool: this.name, edited };
    const machineConfig = await waitForAcceptance(cluster, { name, settings }, terms);
    this.live.set(name, { asSent, machineConfig });
    const result = { name, settings, before: { rendered: pool.spec.configuration?.name, sources: sourcesOf(pool) } };
    await this.renderedFrom(machineConfig);
    const inForce = configInForce(await this.current(), await cluster.list(kubeletConfigs), cluster.identity);
    if (inForce?.metadata.name === name) await this.follow(result, machineConfig);
    return { ...result, machineConfig };
  }

  /** Deletes the config that is in force, and waits until the pool is rendered anew. */
  async deleteKubeletConfig({ name, machineConfig }: AppliedConfig): Promise<void> {
    const before = (await this.current()).spec.configuration?.name;
    this.live.get(name)?.asSent.release();
    this.live.delete(name);
    const remaining = [...this.live.values()].flatMap((config) => config.machineConfig ?? []);
    await this.cluster.change.delete(kubeletConfigs, { name });
    // Someone else's change gives a new target too. Only a MachineConfig that was shared may stay among its sources.
    await this.target(
      `be rendered without ${name}`,
      (pool) =>
        pool.spec.configuration?.name !== before &&
        (remaining.includes(machineConfig) || !sourcesOf(pool).includes(machineConfig)),
    );
    await assumeInForce(this.cluster, this.name, remaining.at(-1) ?? machineConfig);
  }

  /** Creates a MachineConfig, and waits until the pool is rendered from it. It takes the right to create them. */
  async applyMachineConfig({
    files,
    ...rest
  }: MachineConfigPlan): Promise<Pick<AppliedConfig, 'name' | 'machineConfig'>> {
    if (files && rest.config) throw new Error('Give a MachineConfig either files or config, not both.');
    await this.cluster.requirePermissions(toCreate(machineConfigs));
    const spec = { config: ignitionWriting(files ?? {}, await this.renderedConfig()), ...rest };
    // MachineConfigs merge by name, and the last one wins.
    const name = this.cluster.uniqueName('99-zzz-reverify');
    const metadata = { name, labels: await this.machineConfigLabels() };
    await this.cluster.change.create(machineConfigs, { metadata, spec });
    fieldPremise(this.cluster, machineConfigs, { name }, ['spec'], spec);
    await this.renderedFrom(name);
    await this.requireInForce(name);
    return { name, machineConfig: name };
  }

  /** Gives the node the role of this new pool, and waits for nothing. */
  addNode(name: string): Promise<void> {
    return this.setRole(name, '');
  }

  /** Takes that role away again. */
  removeNode(name: string): Promise<void> {
    return this.setRole(name, null);
  }

  /** The pool's `status`, as the operator reports it now. */
  async status(): Promise<NonNullable<MachineConfigPool['status']>> {
    return (await this.current()).status ?? {};
  }

  /** The names of the MachineConfigs that the pool is rendered from. */
  async sources(): Promise<string[]> {
    return sourcesOf(await this.current());
  }

  /** The text of a file as the pool's nodes would get it. Undefined where they get none. */
  async renderedFile(path: string): Promise<string | undefined> {
    return fileIn(await this.renderedConfig(), path);
  }

  /** The kubelet.conf that the pool's nodes would get. It is attached, and `fields` are quoted in the bug comment. */
  async renderedKubeletConf(fields: string[] = []): Promise<KubeletSettings> {
    const target = (await this.current()).spec.configuration?.name ?? '';
    const text = await kubeletConfIn(this.cluster, target);
    attach(`kubelet.conf of ${target}`, text, { excerpt: excerptOf(text, fields) });
    return parseKubeletConf(text, target);
  }

  private async setRole(name: string, value: '' | null): Promise<void> {
    if (!this.terms.isNew) throw new Error(`Pool ${this.name} is not the check's own. Give its need canaryOnly.`);
    await this.current();
    const role = nodeRolePrefix + this.name;
    await this.cluster.change.label(nodes, { name }, role, value);
    fieldPremise(this.cluster, nodes, { name }, ['metadata', 'labels', role], value);
  }

  private get labelValue(): string {
    return this.terms.isNew ? this.name : this.cluster.runId;
  }

  private async current(): Promise<MachineConfigPool> {
    if (this.terms.isNew) await (this.created ??= this.create());
    return this.cluster.get(machineConfigPools, { name: this.name });
  }

  private async renderedConfig(): Promise<MachineConfig> {
    return this.cluster.get(machineConfigs, { name: (await this.current()).spec.configuration?.name ?? '' });
  }

  protected async create(): Promise<void> {
    const draft = newPoolDraft(this.name, await this.cluster.find(machineConfigPools, { name: 'worker' }));
    if (this.terms.maxUnavailable) draft.spec.maxUnavailable = this.terms.maxUnavailable;
    await this.cluster.change.create(machineConfigPools, draft);
    fieldPremise(
      this.cluster,
      machineConfigPools,
      draft.metadata,
      ['spec', 'machineConfigSelector'],
      draft.spec.machineConfigSelector,
    );
    await this.target('be rendered', () => true);
  }

  /** Waits until the pool's target holds the kubelet.conf of this generated MachineConfig. */
  private async follow({ name, before: { rendered, sources } }: CreatedConfig, machineConfig: string): Promise<void> {
    const ours = await kubeletConfIn(this.cluster, machineConfig);
    // An edit rewrites a MachineConfig that the pool lists already. Before 4.7, so does a second config.
    const isRewrite =
      rendered !== undefined &&
      sources.includes(machineConfig) &&
      (await kubeletConfIn(this.cluster, rendered)) !== ours &&
      !(await overridingOf(this.cluster, this.name, machineConfig));
    const target = await this.renderedFrom(machineConfig, isRewrite ? rendered : undefined);
    await this.requireInForce(machineConfig);
    if ((await kubeletConfIn(this.cluster, target)) !== ours) {
      throw new Inconclusive(
        `In pool ${this.name} another MachineConfig overrides the ${kubeletConfPath} of ${machineConfig}, so the settings cannot reach a node.`,
      );
    }
    const config = this.live.get(name);
    if (config) config.machineConfig = machineConfig;
  }

  /** Nobody else's config beats it now, and that none does is a premise from here on. */
  private async requireInForce(machineConfig: string): Promise<void> {
    await requireNotOverridden(this.cluster, this.name, machineConfig);
    await assumeInForce(this.cluster, this.name, machineConfig);
  }

  private renderedFrom(machineConfig: string, outdated?: string): Promise<string> {
    return this.target(
      `be rendered from ${machineConfig}`,
      (pool) => sourcesOf(pool).includes(machineConfig) && pool.spec.configuration?.name !== outdated,
    );
  }

  /** Waits for a rendered config that satisfies the condition, and returns its name. */
  private target(to: string, isWanted: (pool: MachineConfigPool) => boolean): Promise<string> {
    return this.cluster.waitForObject(
      machineConfigPools,
      { name: this.name },
      {
        ...promptly,
        who: `pool ${this.name}`,
        to,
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
