import { bug, check, done, expect, onEach, pending } from 'reverify';
import { emptyPool, machineConfigPools, machineConfigs, poolToReconfigure } from 'reverify/machine-config';
import { nodeAccess } from 'reverify/node';

bug('TEST-1', { title: 'Configs reach pools', component: 'Machine Config Operator' }, () => {
  const files = { '/etc/greeting': 'hello\n' };

  check(
    'an empty pool renders a file and an edit',
    { needs: { pool: emptyPool() }, disrupts: false },
    async ({ pool }) => {
      expect(await pool.renderedFile('/etc/greeting')).to.equal(undefined);
      await pool.applyMachineConfig({ files });
      expect(await pool.renderedFile('/etc/greeting')).to.equal('hello\n');
      await pool.label();
      await pool.editKubeletConfig(await pool.applyKubeletConfig({ maxPods: 201, podsPerCore: 9 }), { maxPods: 202 });
      expect(await pool.renderedKubeletConf()).to.include({ maxPods: 202, podsPerCore: 9 });
    },
  );

  check('a canary gets a file', { needs: { pool: poolToReconfigure(), access: nodeAccess() } }, async ({ pool }) => {
    const nodes = await pool.rolledOut(await pool.applyMachineConfig({ files }));
    await onEach(nodes, async (node) => expect((await node.run('cat /etc/greeting')).output).to.include('hello'));
  });

  check("the check ends while an edit of the owner's config rolls out", {}, async ({ cluster }) => {
    await cluster.change.set(machineConfigs, { name: '99-worker-ssh' }, ['spec', 'kernelArguments'], ['quiet']);
    await cluster.waitForObject(
      machineConfigPools,
      { name: 'worker' },
      {
        who: 'pool worker',
        to: 'begin',
        deadline: 'controller',
        blame: 'cluster',
        until: (pool) => (pool?.status?.unavailableMachineCount ? done() : pending('at rest')),
      },
    );
  });
});
