// A PodDisruptionBudget over the check's own pods, and what it says to an eviction.
import { isDeepStrictEqual } from 'node:util';
import { includesAll } from '../../core/cluster/change/json.ts';
import type { Cluster } from '../../core/cluster/cluster.ts';
import { nameOf, pathOf, pods, type Budget, type Kind, type Name } from '../../core/cluster/kinds.ts';
import { ownNamespace, toUseNamespaces } from '../../core/cluster/namespaces.ts';
import type { Need } from '../../core/cluster/need.ts';
import { done, pending } from '../../core/cluster/observe/wait.ts';
import type { Oc } from '../../core/cluster/oc/oc.ts';
import { toCreate, toDo } from '../../core/cluster/permissions.ts';
import { fieldPremise } from '../../core/cluster/premises.ts';
import { show } from '../../core/scenario/expectations.ts';
import { Inconclusive } from '../../core/scenario/outcomes.ts';
import { budgetKind } from './budgets.ts';

export type BudgetTerms = { minAvailable: number | string } | { maxUnavailable: number | string };

type Counts = Partial<Record<'currentHealthy' | 'desiredHealthy' | 'disruptionsAllowed' | 'expectedPods', number>>;

/** Needed by a check that evicts its own pods. It speaks the version of `policy` that the server has. */
export function disruptionBudget(): Need<OwnBudget> {
  return {
    async meet({ cluster }) {
      const kind = await budgetKind(cluster);
      const toEvict = toDo(['create'], pods, { subresource: 'eviction' });
      await cluster.requirePermissions(toUseNamespaces, toCreate(kind), toEvict);
      return new OwnBudget(cluster, kind);
    },
  };
}

/** One budget in the check's own namespace. */
export class OwnBudget {
  constructor(
    private readonly cluster: Cluster,
    private readonly kind: Kind<Budget>,
  ) {}

  /** Covers the pods that have these labels. That its terms stay as given is a premise. */
  async create(matchLabels: Record<string, string>, terms: BudgetTerms): Promise<void> {
    const [metadata, spec] = [await this.name(), { selector: { matchLabels }, ...terms }];
    const stored = await this.cluster.change.create(this.kind, { metadata, spec });
    // Even an added field, such as unhealthyPodEvictionPolicy, changes who may be evicted.
    if (!isDeepStrictEqual(stored.spec, spec))
      throw new Inconclusive(`Admission changed the budget from ${show(spec)} to ${show(stored.spec)}.`);
    fieldPremise(this.cluster, this.kind, metadata, ['spec'], spec);
  }

  async status(): Promise<Budget['status']> {
    return (await this.cluster.get(this.kind, await this.name())).status;
  }

  /** Waits until its status has these counts. Before the controller has seen it, a budget refuses everything. */
  async reaches(counts: Counts): Promise<void> {
    const name = await this.name();
    await this.cluster.waitForObject(this.kind, name, {
      who: `PodDisruptionBudget ${nameOf(name)}`,
      to: `count ${show(counts)}`,
      deadline: 'controller',
      blame: 'cluster',
      until: (budget) => {
        if (!budget?.status || budget.status.observedGeneration !== budget.metadata.generation)
          return pending('the controller has not seen it');
        const { currentHealthy, desiredHealthy, disruptionsAllowed, expectedPods } = budget.status;
        const seen = { currentHealthy, desiredHealthy, disruptionsAllowed, expectedPods };
        return includesAll(seen, counts) ? done() : pending(`it counts ${show(seen)}`);
      },
    });
  }

  /** Asks once. `refused` is a budget's answer alone: a webhook's, or a busy server's, makes the check broken. */
  async evict(oc: Oc, pod: string): Promise<'evicted' | 'refused'> {
    const metadata = { name: pod, namespace: await oc.namespace() };
    const input = { apiVersion: this.kind.apiVersion, kind: 'Eviction', metadata };
    const { exitCode, stderr } = await oc({
      input,
      reject: false,
    })`create --raw ${pathOf(pods, metadata)}/eviction -f -`;
    if (exitCode === 0) return 'evicted';
    if (/\(TooManyRequests\): Cannot evict pod as it would violate/.test(stderr)) return 'refused';
    throw new Inconclusive(`The eviction of pod ${pod} failed, and not for its budget: ${stderr}`);
  }

  private async name(): Promise<Name> {
    return { name: 'budget', namespace: await ownNamespace(this.cluster, 'restricted') };
  }
}
