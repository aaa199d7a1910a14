// A process that makes one run after another, since starting the command costs more than a run on the lab does.
// A run dies by losing its connections for good, which is all that a cluster sees of a kill -9. Then it is restored.
import type { Agent } from 'node:https';
import { PassThrough } from 'node:stream';
import { getEachMessage, sendMessage } from 'execa';
import type { Flags } from '../../../cli/flags.ts';
import { loadSelection } from '../../../cli/specs.ts';
import { restore } from '../../../core/run/restore.ts';
import { Run } from '../../../core/run/run.ts';
import { Inconclusive } from '../../../core/scenario/outcomes.ts';
import type { RunResult } from '../../../core/scenario/result.ts';
import { conclude } from '../../../core/scenario/verdict.ts';
import { loadSettings } from '../../../core/settings/load.ts';
import { RunConsole } from '../../../reports/console.ts';
import { witnessWrites } from './writes.js';

export interface Order {
  flags: Flags;
  /** Without it the run does not die. */
  write?: number;
  objectsOnly?: boolean;
}

/** Of a run or of a restore. */
export interface Ending {
  diedAfter?: string;
  /** Only of a run that did not die. */
  result?: RunResult;
  exitCode?: number;
  output?: string;
}

class Transcript extends RunConsole {
  text = '';

  constructor(stream = new PassThrough()) {
    super(stream);
    stream.on('data', (chunk) => (this.text += chunk));
  }

  async save() {}
}

function cutOff(agent: Agent) {
  agent.createConnection = (_options, done) => void done(new Inconclusive('This run is dead.'), undefined);
  agent.destroy();
}

async function runUntilWrite({ flags, write, objectsOnly }: Order): Promise<Ending> {
  const { settings, selection } = await loadSelection(flags);
  const transcript = new Transcript();
  const run = new Run(settings, selection, transcript);
  const agents = new Set<Agent>();
  let writes = 0;
  return new Promise((resolve, reject) => {
    const onWrite = (what: string) => {
      if (++writes !== write) return;
      agents.forEach(cutOff);
      // Only so that it ends its oc and its timers. Nobody waits for that, and it can clean up nothing.
      run.interrupt('SIGTERM');
      resolve({ diedAfter: what });
    };
    witnessWrites({ objectsOnly, onWrite, onAgent: (agent) => agents.add(agent) });
    const runAll = async () => {
      await run.begin();
      for (const check of selection.checks) await run.runCheck(check);
      const result = await run.end();
      return { result, exitCode: conclude(result).exitCode, output: transcript.text };
    };
    runAll().then(resolve, reject);
  });
}

/** As the command does, with nothing but the kubeconfigs. */
async function restoreLab(): Promise<Ending> {
  const [kubeconfig, hubKubeconfig] = process.argv.slice(2);
  const transcript = new Transcript();
  witnessWrites({ onWrite() {} });
  const { settings } = loadSettings({ kubeconfig, hubKubeconfig });
  const problems = await restore(settings, transcript, new AbortController().signal);
  return { exitCode: problems.length, output: transcript.text + problems.join('\n') };
}

for await (const order of getEachMessage())
  await sendMessage(await (order === 'restore' ? restoreLab() : runUntilWrite(order as Order)));
