import { bug, check, expect, step } from 'reverify';
import { nodeToMaintain } from 'reverify/maintenance';

const component = 'Node Maintenance Operator';
const link = 'https://github.com/kubevirt/node-maintenance-operator/pull/34';

bug('NMO-34', { title: "A node maintenance leaves the node's other taints alone", component, link }, () => {
  const needs = { node: nodeToMaintain({ forTainting: true }) };
  const caughtBy = 'The private taint survives the start';
  const options = { needs, disrupts: 'drains a node', beside: 'anything', caughtBy } as const;

  check('keeps a private taint from start to end', options, async ({ node }) => {
    const subject = `taints of node ${node.name}`;
    const taint = await step('Give the node a private taint', () => node.addPrivateTaint());

    const maintenance = await step('Start the maintenance', () => node.startMaintenance());
    await step('The node is cordoned', () => node.cordoned());
    await step('The drain taint is there', async () => {
      expect(await node.taints(), subject).to.deep.include(node.drainTaint);
    });
    await step(caughtBy, async () => {
      expect(await node.taints(), subject).to.deep.include(taint);
    });

    await step('End the maintenance', () => maintenance.end());
    await step('The private taint survives the end', async () => {
      expect(await node.taints(), subject).to.deep.include(taint);
    });
    await step('The drain taint is gone', async () => {
      expect(await node.taints(), subject).to.not.deep.include(node.drainTaint);
    });
    await step('The node is schedulable again', () => node.schedulable());
  });
});
