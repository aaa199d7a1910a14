import { clusterOperators, requireHealthyOperator } from '../cluster/health.ts';
import type { Need } from '../cluster/need.ts';
import type { OperatorPods } from '../cluster/operator.ts';
import { NotApplicable } from '../scenario/outcomes.ts';
import { premise } from '../scenario/premise.ts';

/** The front matter's `reliesOn`: ClusterOperators by name, and other operators by their pods. */
export function operatorsOf(reliesOn: (string | OperatorPods)[]): Need<void> {
  return {
    async meet({ cluster }) {
      for (const operator of reliesOn) {
        if (typeof operator !== 'string') {
          cluster.reliesOn(operator);
          continue;
        }
        const isThere = async (): Promise<boolean> => !!(await cluster.find(clusterOperators, { name: operator }));
        if (!(await isThere())) throw new NotApplicable(`This cluster has no ClusterOperator ${operator}.`);
        await requireHealthyOperator(cluster, operator);
        premise(`the operator ${operator} is there`, async () => ((await isThere()) ? undefined : 'It has gone.'));
      }
    },
  };
}
