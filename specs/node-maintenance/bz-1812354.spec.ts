import { bug, check, expect, step } from 'reverify';
import { drainWorkload, nodeToMaintain } from 'reverify/maintenance';
import { workloads } from 'reverify/node';

const component = 'Node Maintenance Operator';

bug('BZ-1812354', { title: 'A node maintenance reports its progress while it drains', component }, () => {
  const needs = { node: nodeToMaintain(), workload: drainWorkload(), pods: workloads() };
  const caughtBy = 'pendingPods drops the pod that left, in time';
  const options = { needs, disrupts: 'drains a node', beside: 'anything', caughtBy } as const;

  check('refreshes pendingPods during the drain', options, async ({ node, workload, pods }) => {
    const held = await step('Start a quick pod and a held one', () => workload.startOn(node, pods));
    const maintenance = await step('Start the maintenance', () => node.startMaintenance());
    await step(caughtBy, async () => {
      const { pendingPods, when } = await maintenance.progressInTime(held);
      expect(pendingPods, `status.pendingPods for node ${node.name} ${when}`)
        .to.include(held.holder)
        .and.not.include(held.early);
    });
    await maintenance.observeLaterRefreshes();

    await step('Release the hold', () => held.release());
    await step('The maintenance succeeds', () => maintenance.succeeded());
    await step('End the maintenance', () => maintenance.end());
    await step('The node is schedulable again', () => node.schedulable());
  });
});
