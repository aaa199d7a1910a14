import { defineKind } from 'reverify';
import { changes, deadline, defineDomain, effectsOn, namespaces, valueAt } from 'reverify/domain';
import { oneWayEdits } from './one-way.ts';
import { ordinary } from './ordinary.ts';
import { ownCrds } from './own-crds.ts';
import { claimsLeft, volumeEffects } from './volumes.ts';
import { workloadAtRest, workloadEffects } from './workloads.ts';

const deadlines = { workload: deadline('10m', "The next pod of someone's workload becoming Ready after a change.") };

declare module 'reverify/domain' {
  interface Domains {
    kubernetes: { deadlines: typeof deadlines };
  }
}

export default defineDomain({
  name: 'kubernetes',
  deadlines,
  ordinary,
  effects: [
    // The platform's operators watch for namespaces of these names. Only `oc debug` makes its own.
    effectsOn(namespaces, ({ subject, ours }) => ({
      contained: ours && !/^(kube|openshift)-(?!debug-)/.test(subject.name),
    })),
    effectsOn(defineKind('v1', 'Service'), (write) =>
      changes(write, 'spec', 'externalIPs') && valueAt(write.after, ['spec', 'externalIPs', 0])
        ? { disturbs: `has Service ${write.subject.name} take the cluster's traffic for its externalIPs` }
        : undefined,
    ),
    ...oneWayEdits,
    ...workloadEffects,
    ...volumeEffects,
    ...ownCrds,
  ],
  settles: [workloadAtRest, claimsLeft],
  finalizers: [/^kubernetes\.io\/pvc?-protection$/],
});
