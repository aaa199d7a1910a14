import { expect } from 'chai';
import { namedPerKind } from '../../../core/cluster/change/batches.ts';
import { runOn, useLab } from '../../support/cli.ts';
import { ocJson } from '../../support/lab.ts';
import { ownSpec, restoreOn } from '../../support/running.ts';

describe('a batch on a real API server', () => {
  const lab = useLab();
  const ours = async (): Promise<any[]> =>
    (await ocJson(lab, ['get', 'configmaps', '-n', 'default'])).items.filter(({ metadata }) =>
      metadata.name.startsWith('many-'),
    );

  it('holds what oc makes in any way, also when it is applied again, and goes with restore after kill -9', async () => {
    const spec = ownSpec(`
      import { bug, check } from 'reverify';
      const manifest = (name: string, value = 'first') =>
        ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'default', name: 'many-' + name }, data: { value } });
      bug('OWN-1', { title: 'Ours', component: 'Test' }, () => {
        check('makes many', { disrupts: 'creates ConfigMaps in default' }, async ({ oc }) => {
          await oc({ input: Array.from({ length: ${namedPerKind} }, (_, nth) => manifest('' + nth)) })\`create -f -\`;
          await oc\`create configmap many-typed -n default\`;
          for (const value of ['first', 'second']) {
            await oc({ input: manifest('applied', value) })\`apply -f -\`;
            await oc({ input: manifest('by-server', value) })\`apply --server-side -f -\`;
          }
          await oc({ input: manifest('typed') })\`replace -f -\`;
          process.kill(process.pid, 'SIGKILL');
        });
      });`);
    const { output } = await runOn(lab, spec, { REVERIFY_HEARTBEAT: '200ms' });
    const batched = (await ours()).filter(({ metadata }) => metadata.labels['reverify.io/batch']);
    expect(
      batched.map(({ metadata, data }) => `${metadata.name} ${data?.value}`),
      output,
    ).to.have.members(['many-typed first', 'many-applied second', 'many-by-server second']);
    const { exitCode, all } = await restoreOn(lab);
    expect([exitCode, await ours()], all).to.deep.equal([0, []]);
  });
});
