// A PodDisruptionBudget over the check's own pods, and what it says to an eviction.
import { isDeepStrictEqual } from 'node:util';
import {
  done,
  fieldPremise,
  Inconclusive,
  ownNamespace,
  pending,
  pods,
  toCreate,
  toDo,
  type Cluster,
  type Kind,
  type Name,
  type Need,
  type Oc,
} from 'reverify';
import { includesAll, nameOf, pathOf, show, toUseNamespaces, type Budget } from 'reverify/domain';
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
