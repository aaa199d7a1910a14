import type { Cluster } from 'reverify';
import { isOlderThan, type OperatorPods } from 'reverify/domain';

/** It has moved twice. */
export function serviceController({ identity }: Cluster): OperatorPods {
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
