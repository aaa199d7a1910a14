import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import pMap from 'p-map';
import type { Api } from '../api/client.ts';
import { installCrds } from '../api/crds.ts';
import { loadOperators, loadProfile } from '../catalog.ts';
import { ControlPlane } from '../control-plane/index.ts';
import type { Context, Part, Setup } from '../extension.ts';
import type { Host } from '../lifecycle/host.ts';
import { publicFiles, stateDir } from '../lifecycle/lab-dir.ts';
import { Fleet } from '../nodes/fleet.ts';
import { realMachines } from '../nodes/real/index.ts';
import { simulatedMachines } from '../nodes/simulated/index.ts';
import type { Plan } from '../options.ts';
import { obtainPrograms } from '../programs/index.ts';
import { readGivenCrds } from './given-crds.ts';
import { identity, identityCrds } from './identity.ts';
import { sweepNamespaces } from './namespace-sweeper.ts';
import { ModelLogs, operatorDeployment } from './operator-pods.ts';
import { untilControlPlaneRests, untilUsable } from './readiness.ts';
import { seed } from './seed.ts';
import { writeOc, writeSettings } from './user-files.ts';
import { externalOperatorsOf } from './external-operators.ts';

async function setupOf(plan: Plan): Promise<Setup> {
  const { dir, era, kubernetes, openshift, workers, faults, profile: profileName } = plan;
  const profile = await loadProfile(profileName);
  const { kubeconfig, hubKubeconfig } = publicFiles(dir);
  const clusterId = randomUUID();
  return {
    ...{ dir, era, kubernetes, openshift, workers, profileName, profile, clusterId, kubeconfig },
    hubKubeconfig: profile.hub ? hubKubeconfig : undefined,
    faults: new Set(faults),
    infrastructureName: `lab-${clusterId.slice(0, 5)}`,
  };
}

/** Starts everything, in order, and resolves when the cluster is ready and at rest. */
export async function bringUp(plan: Plan, host: Host): Promise<Fleet> {
  const { dir, kubernetes, openshift } = plan;
  const setup = await setupOf(plan);
  const programs = await obtainPrograms(kubernetes, process.env, host);

  host.progress(`Starting Kubernetes ${kubernetes} for ${plan.profile}`);
  const controlPlane = new ControlPlane(stateDir(dir, 'control-plane'), kubernetes, programs, host);
  await controlPlane.startEtcd();
  const [target, hub, operators, given] = await Promise.all([
    controlPlane.startApiServer('target', plan.profile, { proxiedNodes: plan.nodes === 'real' }),
    setup.profile.hub ? controlPlane.startApiServer('hub', `${plan.profile}-hub`) : undefined,
    loadOperators(plan.profile),
    readGivenCrds(plan.crds, setup),
  ]);
  writeFileSync(setup.kubeconfig, target.kubeconfig, { mode: 0o600 });
  if (hub) writeFileSync(publicFiles(dir).hubKubeconfig, hub.kubeconfig, { mode: 0o600 });
  writeOc(setup, programs.oc);

  host.progress(`Installing OpenShift ${openshift}`);
  const apiOf = (part: Part): Api => (part.cluster === 'hub' && hub ? hub : target).api;
  const running = [...operators].filter(([name]) => !plan.without.includes(name));
  const externals = externalOperatorsOf(operators, plan.without);
  const installed = [...operators, ...externals.parts];
  const deployments = running.flatMap(([name, operator]) => {
    const pod = operator.pod?.(setup);
    return pod && (pod.role === 'master' || plan.workers > 0) ? operatorDeployment(name, pod) : [];
  });
  await pMap(hub ? [target.api, hub.api] : [target.api], async (api) => {
    const here = installed.map(([, part]) => part).filter((part) => apiOf(part) === api);
    const isTarget = api === target.api;
    const crds = here.flatMap((operator) => operator.crds?.(setup) ?? []);
    await installCrds(api, isTarget ? given.forTarget([...identityCrds, ...crds]) : given.forHub(crds));
    if (isTarget) controlPlane.startControllers();
    const objects = here.flatMap((operator) => operator.seed?.(setup) ?? []);
    await seed(api, isTarget ? [...identity(setup, api.url), ...objects, ...deployments] : objects);
    await sweepNamespaces(api);
  });

  const logs = new ModelLogs(stateDir(dir, 'model-logs'));
  const master = await simulatedMachines(setup, target, plan.rebootMs, logs, host);
  const worker = plan.nodes === 'real' ? await realMachines(setup, target, programs.kubelet, logs, host) : master;
  const fleet = new Fleet(setup, (spec, registration) => ({ master, worker })[spec.role](spec, registration));
  host.onStop(() => fleet.destroyAll());
  const contextOf = (name: string, operator: Part): Context => {
    return { ...setup, api: apiOf(operator), target: target.api, fleet, log: logs.logFor(name) };
  };
  await pMap(installed, async ([name, part]) => part.prepare?.(contextOf(name, part)));

  host.progress(`Booting 3 masters and ${plan.workers} workers`);
  const specs = Array.from({ length: 3 + plan.workers }, (_, at) => fleet.nextSpec(at < 3 ? 'master' : 'worker'));
  await pMap(specs, (spec) => fleet.add(spec), { concurrency: 16 });
  await pMap([...running, ...externals.parts], async ([name, part]) => part.start?.(contextOf(name, part)));
  await untilUsable(target.api, specs.length, deployments.length);
  await untilControlPlaneRests(kubernetes, target.api, hub?.api);
  writeSettings(setup, plan, [
    ...[...operators.values()].map((operator) => operator.settings?.(setup) ?? {}),
    externals.settings,
  ]);
  return fleet;
}
