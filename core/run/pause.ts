import { quote } from 'shlex';
import { namespacesOf } from '../cluster/observe/surroundings.ts';
import { withDetails } from '../scenario/outcomes.ts';
import type { Settings } from '../settings/schema.ts';
import { ownerOf } from './catalog.ts';
import type { RunClusters } from './clusters.ts';
import type { Tried } from './turn.ts';

/** What to tell someone who wants to look at the cluster before a check's cleanup. */
export function describePause({ check, outcome }: Tried, clusters: RunClusters, settings: Settings): string {
  const { kubeconfig, context } = settings;
  const oc = [settings.oc, kubeconfig && `--kubeconfig=${kubeconfig}`, context && `--context=${context}`]
    .flatMap((word) => (word ? quote(word) : []))
    .join(' ');
  const [cluster] = clusters.all;
  const namespaces = cluster ? namespacesOf(cluster, ownerOf(check)) : [];
  return [
    withDetails(`${check.bug.id} is ${outcome.status}${outcome.at ? ` at ${outcome.at}` : ''}:`, [outcome.reason]),
    withDetails('It is paused before its cleanup, and the run keeps its lock. To look around from another terminal:', [
      ...namespaces.map((namespace) => `${oc} get all,events -n ${namespace}`),
      `${oc} get configmap reverify-ledger -n kube-system -o yaml  # all that it has changed`,
    ]),
    'Press Enter to clean up and go on.',
  ].join('\n');
}
