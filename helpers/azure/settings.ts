import { z } from 'zod';
import { deadline } from 'reverify/domain';

export const ownSettings = {
  settings: {
    azure: z
      .strictObject({
        settleFor: deadline('3m', 'How long nodes are watched after the load balancer has gone.'),
      })
      .prefault({}),
  },
};

declare module 'reverify/domain' {
  interface Domains {
    azure: typeof ownSettings;
  }
}
