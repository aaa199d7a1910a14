import { z } from 'zod';
import { deadline, flag, text } from 'reverify/domain';

/** `https://host/repo`, `file:///repo` or `user@host:repo`, as opposed to a folder. */
export function isGitUrl(source: string): boolean {
  return /^([a-z][a-z+]*:\/\/|[\w.-]+@[\w.-]+:)/i.test(source);
}

export const ownSettings = {
  settings: {
    installer: text.optional().describe('A folder with openshift/installer, or a git URL followed by #REF.'),
    aws: z
      .strictObject({
        installation: z
          .enum(['upi', 'ipi'])
          .optional()
          .describe('How the cluster was installed, where it does not say.'),
        compact: flag.prefault(false).describe('The cluster is meant to have no workers.'),
        machineSet: z
          .strictObject({
            subnet: text.describe('A subnet id, or the value of its Name tag.'),
            securityGroup: text.describe('A security group id, or the value of its Name tag.'),
            instanceProfile: text.describe('The name of the instance profile.'),
            ami: text.describe('The AMI id.'),
            instanceType: text.optional().describe('By default, that of an existing worker.'),
            zone: text.optional().describe("The subnet's availability zone."),
          })
          .optional()
          .describe('Opts in to launching one worker from a new MachineSet.'),
      })
      .prefault({}),
  },
  deadlines: {
    installerFetch: deadline('5m', 'Fetching the installer from a git URL.'),
  },
  paths: { installer: (written: string): boolean => !isGitUrl(written) },
};

declare module 'reverify/domain' {
  interface Domains {
    installer: typeof ownSettings;
  }
}
