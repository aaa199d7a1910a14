import type { Era } from '../../eras.ts';
import type { Operator, OperatorPod } from '../../extension.ts';
import { startServiceController } from './service-controller.ts';

const homes: Record<Era, Omit<OperatorPod, 'role'>> = {
  '4.3': {
    namespace: 'openshift-kube-controller-manager',
    name: 'kube-controller-manager',
    container: 'kube-controller-manager',
    labels: { app: 'kube-controller-manager' },
  },
  current: {
    namespace: 'openshift-cloud-controller-manager',
    name: 'azure-cloud-controller-manager',
    container: 'cloud-controller-manager',
    labels: { 'k8s-app': 'azure-cloud-controller-manager' },
  },
};

export default {
  profiles: ['azure-vmss'],
  faults: [{ name: 'BZ-1703512', profile: 'azure-vmss' }],
  pod: ({ era }) => ({ ...homes[era], role: 'master' }),
  settings: () => ({ deadlines: { loadBalancer: '60s' }, azure: { settleFor: '2s' } }),
  start: startServiceController,
} satisfies Operator;
