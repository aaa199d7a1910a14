// A supervisor with no workers, which adds or removes one at each message, as a model would.
import { bringUp } from '../../../../lab/cluster/bring-up.ts';
import { planLab } from '../../../../lab/index.ts';
import { claimDir, stateDir } from '../../../../lab/lifecycle/lab-dir.ts';
import { Children } from '../../../../lab/lifecycle/processes.ts';

const plan = await planLab({ dir: process.argv[2], nodes: 'real', workers: 0 });
claimDir(plan.dir);
const children = new Children(stateDir(plan.dir, 'processes'));
const fleet = await bringUp(plan, { children, progress: console.log, fail: console.error, onStop: () => {} });
const spec = fleet.nextSpec('worker');
process.on('message', async (message) => {
  await (message === 'add' ? fleet.add(spec) : fleet.remove(spec.name));
  process.send!('done');
});
process.send!(spec);
