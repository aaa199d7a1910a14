import { Inconclusive } from '../scenario/outcomes.ts';
import type { Cluster } from './cluster.ts';
import { ignoring } from './connection/api.ts';
import { clusterVersions } from './identity.ts';
import { conditionOf, defineKind, isTrue, type Condition, type KubeObject } from './kinds.ts';

export interface ClusterOperator extends KubeObject {
  status?: { conditions?: Condition[] };
}

export const clusterOperators = defineKind<ClusterOperator>('config.openshift.io/v1', 'ClusterOperator');

function ailmentOf(operator: ClusterOperator): string | undefined {
  const [state, type] = !isTrue(operator, 'Available')
    ? ['not available', 'Available']
    : isTrue(operator, 'Degraded')
      ? ['degraded', 'Degraded']
      : [];
  return (
    type &&
    `The operator ${operator.metadata.name} is ${state}: ${conditionOf(operator, type)?.message || 'it gives no reason'}`
  );
}

/** One sentence for each ClusterOperator that is unwell. */
export async function sickOperators(cluster: Cluster): Promise<string[]> {
  const operators = (await cluster.list(clusterOperators).catch(ignoring(404))) ?? [];
  return operators.flatMap((operator) => ailmentOf(operator) ?? []);
}

export async function requireHealthyOperator(cluster: Cluster, name: string): Promise<void> {
  const operator = await cluster.find(clusterOperators, { name });
  const ailment = operator && ailmentOf(operator);
  if (ailment) throw new Inconclusive(ailment);
}

/** An upgrade reboots nodes and replaces operators under a check's feet. */
export async function requireNoUpgrade(cluster: Cluster): Promise<void> {
  const [latest] = (await cluster.find(clusterVersions, { name: 'version' }))?.status?.history ?? [];
  if (latest && latest.state !== 'Completed')
    throw new Inconclusive(`The cluster is still being installed or upgraded to ${latest.version}.`);
}
