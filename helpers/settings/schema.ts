import { z } from 'zod';
import { durationToMs } from './duration.ts';

const text = z.union([z.string().trim().min(1, 'must not be empty'), z.number().transform(String)], 'must be text');
const flag = z.union([z.boolean(), z.stringbool()], 'must be true or false');
const texts = z.union([z.array(text), text.transform((one) => [one])], 'must be text or a list of texts');
const count = z.union([z.number(), z.string().trim().regex(/^\d+$/).transform(Number)], 'must be a whole number');

const duration = z.union([z.string(), z.number()], 'must be a duration such as 90s').transform((written, context) => {
  try {
    return durationToMs(written);
  } catch (error) {
    context.addIssue((error as Error).message);
    return z.NEVER;
  }
});

function deadline(byDefault: string, description: string): z.ZodPrefault<typeof duration> {
  return duration.prefault(byDefault).describe(description);
}

/** After parsing, every value is in milliseconds. */
const deadlines = z.strictObject({
  request: deadline('30s', 'One API request.'),
  apiOutage: deadline(
    '20m',
    'How long the API may stay away once a run has reached it. Single-node clusters reboot it.',
  ),
  watchSilence: deadline('90s', 'A watch that says nothing for this long is opened again.'),
  stall: deadline('1m', 'A wait that makes no progress for this long looks for the cause.'),
  check: deadline('12h', 'One whole check, without its cleanup.'),
  controller: deadline('5m', 'A controller reacting to a change: rendering a config, making a ServiceAccount.'),
  configRetry: deadline('12m', 'The Machine Config Operator retrying a rejected KubeletConfig, which backs off.'),
  nodeUpdate: deadline('30m', 'The next node of a rollout draining, rebooting and returning.'),
  nodeCommand: deadline('5m', 'One command on a node, the pull of the debug image included.'),
  podStart: deadline('5m', 'A workload pod becoming Ready.'),
  deletion: deadline('10m', 'A deleted object going away.'),
  maintenanceRefresh: deadline('45s', 'The first refresh of pendingPods. Slower is BZ-1812354.'),
  maintenanceDrain: deadline('10m', 'A node maintenance succeeding once nothing holds it.'),
  hiveSync: deadline('5m', "Hive bringing a MachinePool's change to the target's MachineSets."),
  machine: deadline('30m', 'Each next stage of a Machine that is coming or going.'),
  loadBalancer: deadline('10m', 'A load balancer being created or deleted.'),
  installerFetch: deadline('5m', 'Fetching the installer from a git URL.'),
});

export const settingsSchema = z.strictObject({
  kubeconfig: text
    .optional()
    .describe('The kubeconfig of the cluster to verify. By default, the one that oc would use.'),
  context: text.optional().describe('The context in that kubeconfig. By default, its current one.'),
  hubKubeconfig: text.optional().describe('The kubeconfig of the Hive hub that manages the cluster.'),
  installer: text.optional().describe('A folder with openshift/installer, or a git URL followed by #REF.'),
  oc: text.prefault('oc').describe('The oc program: a name on PATH, or a path.'),
  clusterName: text.optional().describe("The cluster's name in reports. By default, its infrastructure name."),
  out: text.optional().describe('Where reports go. By default $ARTIFACT_DIR, else reports/out.'),
  allowDisruption: flag
    .prefault(false)
    .describe('Run checks that reboot or drain nodes, or create or delete machines.'),
  pool: text.optional().describe('Roll this whole MachineConfigPool instead of a one-node canary pool.'),
  bugs: texts.prefault([]).describe('Run only these bugs, and require them.'),
  components: texts.prefault([]).describe('Run only the bugs of these components.'),
  specs: texts.prefault([]).describe('Run the spec files or folders named here instead of the built-in specs.'),
  require: texts.prefault([]).describe('Bugs that must pass: skipping one makes the run inconclusive.'),
  informing: z
    .array(
      z.strictObject({
        bug: text,
        link: z.url({ protocol: /^https?$/, error: 'must be an http or https link' }),
        until: z.iso.date('must be a date written YYYY-MM-DD'),
      }),
    )
    .prefault([])
    .describe('Bugs that are run and shown but do not block, each with a link and its last day (UTC).'),
  images: z
    .strictObject({
      debug: text.optional().describe("The image for oc debug. By default, oc's choice."),
      workload: text.optional().describe('The image for workload pods; it needs sh. By default, openshift/tools.'),
    })
    .prefault({}),
  parallelNodes: count.pipe(z.int().min(1).max(100)).prefault(5).describe('How many nodes are inspected at once.'),
  heartbeat: deadline('10s', 'How often a run renews its lock. After six missed beats, restore may take over.'),
  deadlines: deadlines.prefault({}),
  maintenance: z
    .strictObject({
      observeFor: duration.optional().describe('Keep the drain held this much longer, and report the later gaps.'),
    })
    .prefault({}),
  hive: z
    .strictObject({
      machinePool: text.prefault('worker').describe('The spec.name of the MachinePool that may be scaled.'),
      clusterDeployment: text
        .pipe(z.string().regex(/^([^/\s]+\/)?[^/\s]+$/, 'must be NAME or NAMESPACE/NAME'))
        .optional()
        .describe("[NAMESPACE/]NAME on the hub. By default, the one with the target's cluster id."),
    })
    .prefault({}),
  aws: z
    .strictObject({
      installation: z.enum(['upi', 'ipi']).optional().describe('How the cluster was installed, where it does not say.'),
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
  azure: z
    .strictObject({
      settleFor: deadline('3m', 'How long nodes are watched after the load balancer has gone.'),
    })
    .prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;
export type DeadlineName = keyof Settings['deadlines'];
