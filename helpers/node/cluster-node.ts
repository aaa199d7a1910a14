import { attach, Inconclusive, nodes, type Cluster, type Node } from 'reverify';
import { currentScope, recordCommand, withDetails } from 'reverify/domain';
import type { CommandResult } from './debug-pod.ts';
import { runOnNode, type CommandOptions } from './debug.ts';
import { excerptOf, kubeletConfPath, parseKubeletConf, type KubeletSettings } from './kubelet-conf.ts';
import { parseKubeletJournal, tellingLines, type KubeletStart } from './kubelet-journal.ts';
import { cpusOfGuaranteedPod } from './pinning.ts';
import { systemReservedOf } from './reservations.ts';
import type { Workloads } from './workload.ts';

const divider = '--- journal ---';
// The unit is always kubelet.service; the tag is hyperkube through 4.11 and kubenswrapper since.
const journal =
  'journalctl -b --no-pager _SYSTEMD_UNIT=kubelet.service + SYSLOG_IDENTIFIER=kubenswrapper + SYSLOG_IDENTIFIER=hyperkube';

/** A node that a spec can go into. Running commands takes the need `nodeAccess()`. */
export class ClusterNode {
  constructor(
    private readonly cluster: Cluster,
    readonly name: string,
  ) {}

  /** Runs a shell script as root on the node, and returns its true exit code and output. */
  run(script: string, options?: CommandOptions): Promise<CommandResult> {
    return currentScope().track(`the command on ${this.name}`, () =>
      runOnNode(this.cluster, this.name, script, options),
    );
  }

  /** Reads kubelet.conf and this boot's journal with one debug pod, and attaches both. `fields` are quoted in the bug comment. */
  async inspectKubelet(fields: string[] = []): Promise<{ conf: KubeletSettings; journal: KubeletStart }> {
    const { output } = await this.run(
      `cat ${kubeletConfPath} && echo && echo '${divider}' && ${journal} | grep -E '${tellingLines}'`,
      { repeatable: true },
    );
    const [confText = '', journalText] = output.split(`\n${divider}\n`);
    if (journalText === undefined)
      throw new Inconclusive(`Cannot read ${kubeletConfPath} on ${this.name}: ${output.trim().slice(-300)}`);

    const start = parseKubeletJournal(journalText);
    attach('kubelet.conf', confText, { excerpt: excerptOf(confText, fields) });
    attach('Kubelet journal of this boot', journalText, {
      excerpt: start.lines.filter((line) => /overwrite|exclusive/.test(line)).join('\n'),
    });
    if (!start.started || start.failure) {
      const said =
        start.failure ??
        (journalText.trim().slice(-300) || 'It has none of the start-up lines, and may have been rotated.');
      throw new Inconclusive(
        withDetails(`This boot's journal on ${this.name} does not show the kubelet starting.`, [said]),
      );
    }
    return { conf: parseKubeletConf(confText, this.name), journal: start };
  }

  /** The CPUs that a Guaranteed one-CPU pod gets here. Undefined, with a note, where there is no room for one. */
  pinnedCpus(workloads: Workloads): Promise<number[] | undefined> {
    return cpusOfGuaranteedPod(this.cluster, this.name, workloads);
  }

  /** The running kubelet's `systemReserved`, as `1280Mi`. It is worked out from allocatable, less what else `conf` withholds. */
  async systemReserved(resource: 'memory' | 'ephemeral-storage', conf: KubeletSettings): Promise<string> {
    return systemReservedOf(await this.read(), resource, conf);
  }

  /** The Node as the running kubelet reports it now. */
  read(): Promise<Node> {
    recordCommand('equivalent', this.cluster.commands.line(['get', 'node', this.name, '-o', 'yaml']));
    return this.cluster.get(nodes, { name: this.name });
  }
}
