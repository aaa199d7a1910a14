// What Markdown specs can use of this domain.
import type { Need, Pod } from 'reverify';
import type { Domain } from 'reverify/domain';
import { steadyNodes } from './steady-nodes.ts';
import { workloads } from './workload.ts';

type PodSpec = NonNullable<Pod['spec']>;

function ofPod(text: (spec: PodSpec, container: { image?: string; securityContext?: object }) => string): Need<string> {
  return {
    async meet(context) {
      const { spec } = (await workloads().meet(context)).manifest({ name: 'any' });
      return text(spec, spec.containers[0] ?? {});
    },
  };
}

/** It has no space, so that the shell parts it only between the two flags. */
function runFlags({ affinity, terminationGracePeriodSeconds }: PodSpec, securityContext?: object): string {
  const patch = Object.entries({
    affinity,
    terminationGracePeriodSeconds,
    'containers/0/securityContext': securityContext,
  })
    .filter(([, value]) => value !== undefined)
    .map(([path, value]) => ({ op: 'add', path: `/spec/${path}`, value }));
  return `--override-type=json --overrides=${JSON.stringify(patch)}`;
}

export const variables: Domain['variables'] = {
  NODE: { meet: async (context) => (await steadyNodes().meet(context)).open[0] },
  IMAGE: ofPod((_spec, { image = '' }) => image),
  RESTRICTED: ofPod((spec, { securityContext }) => runFlags(spec, securityContext)),
  SECURITY_CONTEXT: ofPod((_spec, { securityContext }) => JSON.stringify(securityContext)),
};
