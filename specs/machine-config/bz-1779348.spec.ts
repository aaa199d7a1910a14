import { bug, check, expect, onEach, step, type Node } from 'reverify';
import { poolToReconfigure, type KubeletSettings } from 'reverify/machine-config';
import { nodeAccess, reservableCpus, withheld, workloads } from 'reverify/node';

const kubeletSettings = (nodes: Node[]): KubeletSettings => ({
  reservedSystemCPUs: reservableCpus(nodes, '0,2').join(),
  cpuManagerPolicy: 'static',
  cpuManagerReconcilePeriod: '5s',
});
const clashesWith = ['systemReservedCgroup', 'kubeReservedCgroup'];

bug('BZ-1779348', { title: 'reservedSystemCPUs reaches the kubelet', component: 'Machine Config Operator' }, () => {
  const needs = {
    pool: poolToReconfigure({ cpus: 2, readsLogs: true, clashesWith, kubeletSettings }),
    access: nodeAccess(),
    pods: workloads(),
  };
  const caughtBy = 'kubelet.conf has the three settings';
  const options = { needs, disrupts: 'reboots nodes', beside: 'anything', caughtBy } as const;

  check('reserves exactly the requested CPUs', options, async ({ pool, pods }) => {
    const settings = pool.declaredSettings;
    const cpus = reservableCpus(pool.affectedNodes, '0,2');

    await step('Label the pool', () => pool.label());
    const config = await step('Apply the KubeletConfig', () => pool.applyKubeletConfig(settings));
    const nodes = await step('Wait for the rolling update', () => pool.rolledOut(config));

    await onEach(nodes, async (node) => {
      const { conf, journal } = await step('Debug into the node', () => node.inspectKubelet(Object.keys(settings)));
      await step(caughtBy, () => {
        for (const [field, value] of Object.entries(settings))
          expect(conf[field], `kubelet.conf ${field}`).to.equal(value);
      });
      await step('The journal shows the reservation', () => {
        expect(journal.overwroteCpuSetting, 'journal overwroteCpuSetting').to.equal(true);
        expect(journal.reservedCpus, 'journal reservedCpus').to.deep.equal(cpus);
      });
      await step('The running kubelet agrees', async () => {
        expect(withheld(await node.read(), 'cpu'), 'CPU capacity less allocatable').to.equal(cpus.length);
      });
      await step('A Guaranteed pod is pinned elsewhere', async () => {
        const pinned = await node.pinnedCpus(pods);
        if (!pinned) return;
        expect(pinned, 'the CPUs of a one-CPU pod').to.have.lengthOf(1);
        expect(pinned[0], "the pod's Cpus_allowed_list").not.to.be.oneOf(cpus);
      });
    });
  });
});
