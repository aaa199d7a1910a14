import type { Cluster } from '../../../helpers/cluster/cluster.ts';
import { ignoring } from '../../../helpers/cluster/connection/api.ts';
import { isOlderThan } from '../../../helpers/cluster/identity.ts';
import { isTrue, nameOf, type Pod } from '../../../helpers/cluster/kinds.ts';
import { keepLogAsEvidence, podsOf, type OperatorPods } from '../../../helpers/cluster/operator.ts';
import { premise, type Premise } from '../../../helpers/scenario/premise.ts';

/** It has moved twice. */
function serviceController({ identity }: Cluster): OperatorPods {
  if (isOlderThan(identity, '4.0')) return { namespace: 'kube-system', labels: 'openshift.io/component=controllers' };
  return isOlderThan(identity, '4.14')
    ? {
        namespace: 'openshift-kube-controller-manager',
        labels: 'app=kube-controller-manager',
        container: 'kube-controller-manager',
      }
    : {
        namespace: 'openshift-cloud-controller-manager',
        labels: 'k8s-app=azure-cloud-controller-manager',
        container: 'cloud-controller-manager',
      };
}

/** As `cluster.reliesOn`, but with a premise that can be released: this bug takes the controller down too. */
export async function relyOnServiceController(cluster: Cluster): Promise<Premise> {
  const controller = serviceController(cluster);
  const itsPods = async (): Promise<Pod[]> => (await podsOf(cluster.api, controller).catch(ignoring(403))) ?? [];
  keepLogAsEvidence(cluster.api, controller);
  const atFirst = await itsPods();
  return premise('the service controller is up', async () => {
    const present = await itsPods();
    const [known] = [...present, ...atFirst];
    if (!known || present.some((pod) => isTrue(pod, 'Ready'))) return undefined;
    return `Its pod ${nameOf(known.metadata)} ${present.length > 0 ? 'is not Ready' : 'has gone'}.`;
  });
}
