import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execaNode } from 'execa';
import { stopLab, type Lab } from '../../../lab/index.ts';
import type { MachineSpec } from '../../../lab/nodes/machine.ts';
import { onNode } from '../support.ts';
import { scratch } from '../../support/cli.ts';
import { labStartMs, oc, ocJson } from '../../support/lab.ts';
import { cgroupsWith } from './support.ts';

describe('the fleet', function () {
  this.timeout(labStartMs);

  it('adds and removes a real machine while the lab runs', async () => {
    const dir = join(scratch(), 'lab');
    const lab = { oc: join(dir, 'bin/oc'), kubeconfig: join(dir, 'kubeconfig') } as Lab;
    const program = fileURLToPath(new URL('programs/resizable-lab.ts', import.meta.url));
    const supervisor = execaNode(program, [dir], { nodeOptions: ['--import', import.meta.resolve('tsx')] });
    const answer = () => Promise.race([supervisor, supervisor.getOneMessage()]);
    try {
      const { name, providerId } = (await answer()) as MachineSpec;
      const { clusterID } = (await ocJson(lab, ['get', 'clusterversion', 'version'])).spec;

      await Promise.all([answer(), supervisor.sendMessage('add')]);
      await oc(lab, ['wait', 'mcp/worker', '--for=jsonpath={.status.readyMachineCount}=1', '--timeout=120s']);
      expect((await ocJson(lab, ['get', 'node', name])).spec.providerID).to.equal(providerId);
      expect(await onNode(lab, name, 'journalctl -b -u containerd')).to.include('containerd successfully booted');
      expect(cgroupsWith(clusterID)).not.to.deep.equal([]);

      await Promise.all([answer(), supervisor.sendMessage('remove')]);
      expect(cgroupsWith(clusterID)).to.deep.equal([]);
      expect(readdirSync(join(dir, '.reverify-lab/nodes')))
        .to.have.length(3)
        .and.not.include(name);
    } finally {
      supervisor.kill('SIGKILL');
      await supervisor.catch(() => undefined);
      await stopLab(dir);
    }
  });
});
