import { calm, claim, disturbance } from '../scenario/claims.ts';
import { Inconclusive } from '../scenario/outcomes.ts';
import { premise } from '../scenario/premise.ts';
import { here } from '../scenario/scope.ts';
import type { Cluster } from './cluster.ts';
import { ignoring } from './connection/api.ts';
import { clusterVersions } from './identity.ts';
import { conditionOf, defineKind, isTrue, type Condition, type KubeObject } from './kinds.ts';
import { type HealthRule, mayDisturbAnything, type Problem } from './observe/health-rule.ts';

export interface ClusterOperator extends KubeObject {
  status?: { conditions?: Condition[] };
}

export const clusterOperators = defineKind<ClusterOperator>('config.openshift.io/v1', 'ClusterOperator');

function troubleOf(operator: ClusterOperator): Problem | undefined {
  const [state, type] = !isTrue(operator, 'Available')
    ? ['not available', 'Available']
    : isTrue(operator, 'Degraded')
      ? ['degraded', 'Degraded']
      : [];
  return state && type ? { state, detail: conditionOf(operator, type)?.message || 'it gives no reason' } : undefined;
}

function problemOf(operator: ClusterOperator): string | undefined {
  const trouble = troubleOf(operator);
  return trouble && `The operator ${operator.metadata.name} is ${trouble.state}: ${trouble.detail}`;
}

// Many operators call themselves degraded while a node is out, and one with a single pod goes down with its node.
export const operatorHealth: HealthRule<ClusterOperator> = {
  kind: clusterOperators,
  problemOf: troubleOf,
  isCausedBy: (holds, _name, state) => mayDisturbAnything(holds) || (state === 'degraded' && holds(disturbance)),
  mayBeCausedBy: (holds) => holds(disturbance),
};

/** One sentence for each ClusterOperator that is unwell. */
export async function sickOperators(cluster: Cluster): Promise<string[]> {
  const operators = (await cluster.list(clusterOperators).catch(ignoring(404))) ?? [];
  return operators.flatMap((operator) => problemOf(operator) ?? []);
}

/** Its staying available is a premise from here on. Its degrading is not, since a bug may do that. */
export async function requireHealthyOperator(cluster: Cluster, name: string): Promise<void> {
  const operator = await cluster.find(clusterOperators, { name }).catch(ignoring(404));
  const problem = operator && problemOf(operator);
  // It may be well again once the other checks have put their nodes back.
  if (problem && here().scope.hold?.isContested(calm)) claim(calm);
  if (problem) throw new Inconclusive(problem);
  premise(`the operator ${name} is available`, async () => {
    const later = await cluster.find(clusterOperators, { name }).catch(ignoring(404));
    return later && !isTrue(later, 'Available') ? problemOf(later) : undefined;
  });
}

/** An upgrade reboots nodes and replaces operators under a check's feet, so there being none is a premise from here on. */
export async function requireNoUpgrade(cluster: Cluster): Promise<void> {
  const upgrade = async (): Promise<string | undefined> => {
    const [latest] =
      (await cluster.find(clusterVersions, { name: 'version' }).catch(ignoring(404)))?.status?.history ?? [];
    return latest && latest.state !== 'Completed'
      ? `The cluster is still being installed or upgraded to ${latest.version}.`
      : undefined;
  };
  const underWay = await upgrade();
  if (underWay) throw new Inconclusive(underWay);
  premise('the cluster is not being upgraded', upgrade);
}
