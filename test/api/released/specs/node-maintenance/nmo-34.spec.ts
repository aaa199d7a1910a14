import { bug, check, step } from 'reverify';
import { nodeToMaintain } from 'reverify/maintenance';

const component = 'Node Maintenance Operator';
const link = 'https://github.com/kubevirt/node-maintenance-operator/pull/34';

bug('NMO-34', { title: "A node maintenance leaves the node's other taints alone", component, link }, () => {
  const needs = { node: nodeToMaintain({ forTainting: true }) };
  const caughtBy = 'The private taint survives the start';

  check('keeps a private taint from start to end', { needs, disrupts: 'drains a node', caughtBy }, async ({ node }) => {
    const taint = await step('Give the node a private taint', () => node.addPrivateTaint());

    const maintenance = await step('Start the maintenance', () => node.startMaintenance());
    await step('The node is cordoned', () => node.cordoned());
    await step('The drain taint is there', () => node.expectTaint(node.drainTaint));
    await step(caughtBy, () => node.expectTaint(taint));

    await step('End the maintenance', () => maintenance.end());
    await step('The private taint survives the end', () => node.expectTaint(taint));
    await step('The drain taint is gone', () => node.expectNoTaint(node.drainTaint));
    await step('The node is schedulable again', () => node.schedulable());
  });
});
