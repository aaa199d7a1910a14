import { deadline } from 'reverify/domain';

export const ownSettings = {
  deadlines: {
    loadBalancer: deadline('10m', 'A load balancer being created or deleted.'),
  },
};

declare module 'reverify/domain' {
  interface Domains {
    loadBalancer: typeof ownSettings;
  }
}
