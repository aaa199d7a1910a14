// One case for each kind of undo. A new bug needs none, unless it brings a new kind.
import { namedPerKind } from '../../../core/cluster/change/batches.ts';
import { ownSpec } from '../../support/running.ts';
import { everyObjectWrite, everyWrite, type Case, type Points } from './kill-points.ts';

interface Kind {
  undo: string;
  /** Some kill must leave a difference that matches, which shows that the comparison sees this kind. */
  leaves: RegExp;
  points?: Points;
}

/** `body` is a check's, with `oc` and `cluster`. The namespace `theirs` is that of `giveOthersObjects`. */
const ofTheCore: (Kind & { body: string })[] = [
  {
    undo: "the check's namespace, held by a finalizer",
    body: 'await oc({ input: configMap({ name: "held", finalizers: ["example.com/hold"] }) })`create -f -`;',
    leaves: /ConfigMap reverify-\S+\/held was added/,
  },
  {
    undo: 'a project',
    body: 'await oc`new-project another`;',
    leaves: /Namespace another was added/,
  },
  {
    undo: "a new object in someone's namespace",
    body: 'await oc({ input: configMap({ namespace: "theirs", generateName: "some-" }) })`create -f -`;',
    leaves: /ConfigMap theirs\/some-\w+ was added/,
  },
  {
    undo: 'a batch of new objects',
    body: `for (let nth = 1; nth <= ${namedPerKind + 2}; nth++)
      await cluster.change.create(defineKind('v1', 'ConfigMap'), configMap({ namespace: 'theirs', name: 'many-' + nth }));`,
    leaves: new RegExp(`ConfigMap theirs/many-${namedPerKind + 2} was added`),
    // The two creations of the batch, and its removal.
    points: { objectsOnly: true, nth: (nth) => (nth <= 3 ? namedPerKind + nth : undefined) },
  },
  {
    undo: "a field of someone's object",
    body: `await cluster.change.set(defineKind('v1', 'ConfigMap'), { namespace: 'theirs', name: 'settings' }, ['data', 'a'], 'ours');`,
    leaves: /ConfigMap theirs\/settings went .* to .*"ours"/,
  },
  {
    undo: 'an item in a list that others write too',
    body: `const [{ metadata }] = await cluster.list(nodes);
      await cluster.change.add(nodes, metadata, ['spec', 'taints'], { key: 'ours', value: '', effect: 'PreferNoSchedule' });`,
    leaves: /Node .* to .*PreferNoSchedule/,
  },
  {
    undo: 'several fields that are valid only together',
    body: `await oc\`patch -n theirs deployment/web -p \${'{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}'}\`;`,
    leaves: /Deployment theirs\/web went .* to .*Recreate/,
  },
  {
    undo: "someone's Secret, whose former value is kept in another",
    body: 'await oc`set data -n theirs secret/settings key=ours`;',
    leaves: /Secret theirs\/settings went/,
  },
  {
    undo: 'a new binding for the whole cluster',
    body: 'await oc`create clusterrolebinding ours --clusterrole=view --user=bob`;',
    leaves: /ClusterRoleBinding ours was added/,
    points: everyObjectWrite,
  },
  {
    undo: 'a webhook, which goes before the lock is taken',
    body: `await oc({ input: { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration', metadata: { name: 'ours' } } })\`create -f -\`;`,
    leaves: /ValidatingWebhookConfiguration ours was added/,
    points: everyObjectWrite,
  },
  {
    undo: 'a cordon and an eviction',
    body: `const { stdout: node } = await oc\`get pods -n theirs -l app=busy -o jsonpath={.items[0].spec.nodeName}\`;
      await oc\`adm drain \${node} --ignore-daemonsets --pod-selector=app=busy\`;`,
    leaves: /Node .* to .*"unschedulable":true/,
    points: everyObjectWrite,
  },
];

/** Undos that wait for an operator, each with a built-in bug that needs it. */
const ofTheDomains: (Kind & { bug: string; profile: string })[] = [
  { undo: 'a canary pool, and oc debug', bug: 'BZ-1779348', profile: 'aws-upi', leaves: /KubeletConfig .* was added/ },
  { undo: 'a node maintenance', bug: 'NMO-34', profile: 'aws-upi', leaves: /NodeMaintenance .* was added/ },
  { undo: 'a MachineSet', bug: 'BZ-1697968', profile: 'aws-upi', leaves: /MachineSet .* was added/ },
  { undo: 'a load balancer', bug: 'BZ-1703512', profile: 'azure-vmss', leaves: /Service .* was added/ },
  { undo: 'a pool on a hub', bug: 'HIVE-2279', profile: 'openstack', leaves: /hub MachinePool .* was added/ },
];

const [, spec] = ownSpec(`
  import { bug, check, defineKind, expect, nodes } from 'reverify';
  const configMap = (metadata) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
  ${ofTheCore
    .map(
      ({ body }, at) => `bug('KIND-${at + 1}', { title: 'Writes', component: 'Test' }, () =>
        check('writes', {}, async ({ oc, cluster }) => {
          ${body}
          expect(await cluster.list(nodes)).to.not.deep.equal([]);
        }));`,
    )
    .join('\n')}`);

export const byKind: Case[] = [
  ...ofTheCore.map(({ undo, leaves, points = everyWrite }, at) => ({
    name: undo,
    flags: { bug: [`KIND-${at + 1}`], spec: [spec] },
    profile: 'azure-vmss',
    points,
    leaves,
  })),
  ...ofTheDomains.map(({ undo, bug, profile, leaves, points = everyObjectWrite }) => ({
    name: `${undo} (${bug})`,
    flags: { bug: [bug] },
    profile,
    points,
    leaves,
  })),
];
