// The operator's answer to a KubeletConfig of ours.
import { done, Inconclusive, NotApplicable, pending, Regression, type Cluster, type WaitTerms } from 'reverify';
import { isOlderThan } from 'reverify/domain';
import type { KubeletSettings } from 'reverify/node';
import { kubeletConfigs, type KubeletConfig } from './kinds.ts';
import { answerTo, machineConfigsOf } from './kubelet-config.ts';

const noPoolMessage = 'could not find any MachineConfigPool';

export interface Acceptance extends Pick<WaitTerms, 'deadline' | 'blame'> {
  pool: string;
  /** What the user can do where custom pools are refused. */
  advice?: string;
  /** After an edit: the config as the server answered it, whose status is about the former settings. */
  edited?: KubeletConfig;
}

/** Waits until the operator reports that the config selects no pool. */
export function waitForNoMatch(cluster: Cluster, name: string): Promise<void> {
  return cluster.waitForObject(
    kubeletConfigs,
    { name },
    {
      who: `KubeletConfig ${name}`,
      to: 'report that it selects no pool',
      deadline: 'controller',
      blame: 'cluster',
      until: (config) => {
        const answer = answerTo(config);
        if (!answer) return pending('the operator has not answered');
        if (!answer.accepted && answer.message.includes(noPoolMessage)) return done();
        throw new Inconclusive(
          `KubeletConfig ${name} selects no pool, yet it was ${answer.accepted ? 'accepted' : `rejected with: ${answer.message}`}`,
        );
      },
    },
  );
}

/** Returns the MachineConfig that the operator has generated. */
export function waitForAcceptance(
  cluster: Cluster,
  { name, settings }: { name: string; settings: KubeletSettings },
  { pool, advice = '', edited, deadline, blame }: Acceptance,
): Promise<string> {
  return cluster.waitForObject(
    kubeletConfigs,
    { name },
    {
      who: `KubeletConfig ${name}`,
      to: 'get accepted',
      deadline,
      blame,
      until: (config) => {
        if (!config) throw new Inconclusive(`KubeletConfig ${name} was deleted by someone else.`);
        const answer = answerTo(config);
        if (!answer || (edited && !isAnsweredSince(edited, config))) return pending('the operator has not answered');
        // An edit may be given a new MachineConfig (BZ-2041814).
        if (answer.accepted) return done((edited && machineConfigsOf(config).at(-1)) ?? answer.machineConfig);
        const { message } = answer;
        if (refusesCustomPools(cluster, pool, message)) {
          throw new NotApplicable(`This build takes no KubeletConfig for a custom pool (${message}). ${advice}`.trim());
        }
        // Only these are final. The operator tries again after anything else.
        if (!/not allowed|cannot be set|max number|invalid|could not be/i.test(message))
          return pending(`its last condition is Failure: ${message}`);
        const isAboutOurs = Object.keys(settings).some((field) => message.includes(field));
        throw new (isAboutOurs ? Regression : Inconclusive)(`KubeletConfig ${name} was rejected: ${message}`);
      },
    },
  );
}

/** Before 4.14 there is no observedGeneration, but each sync adds a condition or renews its time. */
function isAnsweredSince(edited: KubeletConfig, { status }: KubeletConfig): boolean {
  return status?.observedGeneration
    ? status.observedGeneration >= (edited.metadata.generation ?? 0)
    : JSON.stringify(status) !== JSON.stringify(edited.status);
}

/** Builds from before 20 February 2020 look for a folder of templates named after the pool. Some garble the cause. */
function refusesCustomPools({ identity }: Cluster, pool: string, message: string): boolean {
  return (
    !['master', 'worker'].includes(pool) &&
    /could not generate the original Kubelet config/i.test(message) &&
    (message.includes('failed to read dir') || isOlderThan(identity, '4.4'))
  );
}
