import { bug, check, expect } from 'reverify';
import { emptyPool } from 'reverify/machine-config';

bug('TEST-2', { title: 'kubelet.conf stays YAML', component: 'Machine Config Operator' }, () => {
  check(
    "is block YAML after the spec's own manifest",
    { needs: { pool: emptyPool() } },
    async ({ pool, oc, cluster }) => {
      const name = cluster.uniqueName('max-pods');
      const input = JSON.stringify({
        apiVersion: 'machineconfiguration.openshift.io/v1',
        kind: 'KubeletConfig',
        metadata: { name },
        spec: { machineConfigPoolSelector: await pool.selector(), kubeletConfig: { maxPods: 233 } },
      });
      await oc({ input })`create -f -`;
      await pool.renderedWith(name);
      expect(await pool.renderedFile('/etc/kubernetes/kubelet.conf'), 'kubelet.conf').to.match(/^maxPods: 233$/m);
    },
  );
});
