import { bug, check, expectEqual, expectFields, onEach, step } from 'reverify';
import { poolToReconfigure } from 'reverify/machine-config';
import { expectPinnedOutside, nodeAccess, reservableCpus, withheld, workloads } from 'reverify/node';

bug('BZ-1779348', { title: 'reservedSystemCPUs reaches the kubelet', component: 'Machine Config Operator' }, () => {
  const needs = {
    pool: poolToReconfigure({ cpus: 2, clashesWith: ['systemReservedCgroup', 'kubeReservedCgroup'] }),
    access: nodeAccess(),
    pods: workloads(),
  };
  const caughtBy = 'kubelet.conf has the three settings';

  check(
    'reserves exactly the requested CPUs',
    { needs, disrupts: 'reboots nodes', caughtBy },
    async ({ pool, pods }) => {
      const cpus = reservableCpus(pool.affectedNodes, '0,2');
      const settings = { reservedSystemCPUs: cpus.join(), cpuManagerPolicy: 'static', cpuManagerReconcilePeriod: '5s' };

      await step('Label the pool', () => pool.label());
      const config = await step('Apply the KubeletConfig', () => pool.applyKubeletConfig(settings));
      const nodes = await step('Wait for the rolling update', () => pool.rolledOut(config));

      await onEach(nodes, async (node) => {
        const { conf, journal } = await step('Debug into the node', () => node.inspectKubelet(Object.keys(settings)));
        await step(caughtBy, () => expectFields('kubelet.conf', conf, settings));
        await step('The journal shows the reservation', () =>
          expectFields('journal', journal, { overwroteCpuSetting: true, reservedCpus: cpus }),
        );
        await step('The running kubelet agrees', async () =>
          expectEqual('CPU capacity less allocatable', withheld(await node.read(), 'cpu'), cpus.length),
        );
        await step('A Guaranteed pod is pinned elsewhere', () => expectPinnedOutside(cpus, node, pods));
      });
    },
  );
});
