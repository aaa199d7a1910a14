// The one process that runs a lab's models and owns its programs.
import { bringUp } from '../cluster/bring-up.ts';
import { removeRecordedCgroups } from '../nodes/real/cgroups.ts';
import type { Plan } from '../options.ts';
import { releaseDir, stateDir } from './lab-dir.ts';
import { logTail } from './log-tail.ts';
import { Children } from './processes.ts';
import type { SupervisorMessage } from './start.ts';

const plan = JSON.parse(process.argv[2] ?? '') as Plan;
const children = new Children(stateDir(plan.dir, 'processes'));
const cleanups: (() => Promise<void>)[] = [];
let ready = false;
let stopping: Promise<void> | undefined;

function tell(message: SupervisorMessage): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send?.(message, resolve) : resolve(undefined)));
}

function stop(): void {
  stopping ??= (async () => {
    await Promise.allSettled(cleanups.map((cleanup) => cleanup()));
    await children.endAll();
    await removeRecordedCgroups(plan.dir);
    releaseDir(plan.dir);
  })().finally(() => process.exit());
}

function fail(error: unknown): void {
  const cause = error instanceof Error ? error.message : String(error);
  if (!ready && !stopping) void tell({ failure: cause }).then(stop);
  // Once in use the lab stays up, so that its logs can be read.
  else console.error(error);
}

for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stop);
process.on('uncaughtException', fail);
process.on('disconnect', () => (plan.tied || !ready) && stop());

async function run(): Promise<void> {
  let stage = '';
  let watchdog: NodeJS.Timeout | undefined;
  const stalled = (): void => fail(`no progress after "${stage}".\n${logTail(stateDir(plan.dir, 'lab.log'))}`);
  await bringUp(plan, {
    children,
    fail,
    onStop: (cleanup) => cleanups.push(cleanup),
    progress(line, allowedMs = 180_000) {
      stage = line;
      clearTimeout(watchdog);
      watchdog = setTimeout(stalled, allowedMs);
      console.log(`${new Date().toISOString()} ${line}`);
      void tell({ progress: line });
    },
  });
  clearTimeout(watchdog);
  ready = true;
  await tell({ ready });
}

if (process.connected) run().catch(fail);
else stop();
