// What the installer leaves behind, and what the machine config server gives to a new machine.
import type { Manifest } from '../../api/kinds.ts';
import type { Context, Setup } from '../../extension.ts';
import { ignitionConfig, ignitionFile } from './ignition.ts';
import { group, machineConfigs, pools, roleLabel, type IgnitionFile } from './kinds.ts';
import { encodedConf, templateFiles } from './kubelet-files.ts';
import { writeConfig } from './node-disk.ts';
import { render } from './render.ts';

const crioConf = '/etc/crio/crio.conf';

export function installedObjects(setup: Setup): Manifest[] {
  const { era } = setup;
  return ['master', 'worker'].flatMap((role) => {
    const configs: Record<string, IgnitionFile[]> = {
      [`00-${role}`]: [ignitionFile('/etc/sysctl.d/forward.conf', `# ${role}\nnet.ipv4.ip_forward = 1\n`, era)],
      [`01-${role}-container-runtime`]: [ignitionFile(crioConf, '[crio.runtime]\nlog_level = "info"\n', era)],
      [`01-${role}-kubelet`]: templateFiles(setup),
      // These come from feature gates and node settings, and belong to no KubeletConfig.
      ...(era === 'current' && {
        [`97-${role}-generated-kubelet`]: [encodedConf({}, setup)],
        [`98-${role}-generated-kubelet`]: [encodedConf({}, setup)],
      }),
      [`99-${role}-ssh`]: [],
    };
    const labels = {
      [`${group}/mco-built-in`]: '',
      ...(era === 'current' && { [`pools.operator.${group}/${role}`]: '' }),
    };
    const pool = {
      ...pools,
      metadata: { name: role, labels },
      spec: {
        machineConfigSelector: { matchLabels: { [roleLabel]: role } },
        nodeSelector: { matchLabels: { [`node-role.kubernetes.io/${role}`]: '' } },
        paused: false,
      },
    };
    return [
      pool,
      ...Object.entries(configs).map(([name, files]) => ({
        ...machineConfigs,
        metadata: { name, labels: { [roleLabel]: role } },
        spec: { config: ignitionConfig(files, era) },
      })),
    ];
  });
}

export async function bootstrap(context: Context): Promise<void> {
  const { api, fleet, faults } = context;
  const [poolView, configView] = await Promise.all([api.watch(pools), api.watch(machineConfigs)]);
  await Promise.all(poolView.all().map((pool) => render(context, pool)));
  let toSpoil = faults.has('pool-degraded') ? 1 : 0;
  fleet.onProvision(async (machine) => {
    const pool = poolView.get(machine.spec.role);
    const config = configView.get(pool?.status?.configuration?.name ?? pool?.spec.configuration?.name ?? '');
    if (!config) throw new Error(`Pool ${machine.spec.role} has no rendered config for ${machine.spec.name}.`);
    await writeConfig(machine, config);
    if (machine.spec.role === 'worker' && toSpoil-- > 0) await machine.writeFile(crioConf, '# edited by hand\n');
  });
}
