import type { OperatorPods } from 'reverify/domain';

/** For `cluster.reliesOn`. A hosted control plane shows no such pods, and is taken to be up. */
export const controllerManager: OperatorPods = {
  namespace: 'openshift-kube-controller-manager',
  labels: 'app=kube-controller-manager',
  container: 'kube-controller-manager',
};
