import { bug, check, expect, note, step } from 'reverify';
import { scaleSetNodes } from 'reverify/azure';
import { workloads } from 'reverify/node';

bug('BZ-1703512', { title: 'Load balancer changes leave Azure scale sets running', component: 'Cloud Compute' }, () => {
  const needs = { scaleSets: scaleSetNodes(), pods: workloads() };
  const caughtBy = 'No node rebooted, went unready or changed identity';
  const options = { needs, disrupts: 'creates a cloud load balancer', beside: 'anything', caughtBy } as const;

  check('shows no regression as a load balancer comes and goes', options, async ({ scaleSets, pods }) => {
    note(
      'This is a no-regression check, not proof of the fix: unfixed code restarts instances only while a change ' +
        "to the scale set's model is pending, and the Kubernetes API cannot stage one.",
    );
    const backends = await step('Put backends on the nodes', () => scaleSets.startBackends(pods));
    const nodes = await step('Record the nodes, and keep watching them', () => scaleSets.watchNodes());

    const balancer = await step('Create an internal Service', () => scaleSets.createLoadBalancer(backends, nodes));
    await step('It gets an address', () => balancer.addressed());
    await step('Delete it', () => balancer.delete());

    await step(caughtBy, async () => {
      expect(await nodes.disturbances(), 'disturbances of the scale-set nodes').to.deep.equal([]);
    });
  });
});
