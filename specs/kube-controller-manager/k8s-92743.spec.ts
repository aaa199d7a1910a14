import { bug, check, defineKind, eventually, expect, fieldPremise, given, permitted, step, toDo } from 'reverify';

const title = "One object's bad owner reference does not get another object deleted";

const configMaps = defineKind('v1', 'ConfigMap');
const names = ['reverify-owner', 'reverify-spare', 'reverify-valid', 'reverify-invalid'] as const;
const [owner, spare, valid, invalid] = names;
const configMap = { apiVersion: 'v1', kind: 'ConfigMap' };
const owned = (name: string, owners: Record<string, string>): object => ({
  ...configMap,
  metadata: { name, ownerReferences: Object.entries(owners).map(([name, uid]) => ({ ...configMap, name, uid })) },
});

bug('K8S-92743', { title, component: 'kube-controller-manager', fixedIn: '4.7', brokenKubernetes: '1.17.5' }, () => {
  const byName = names.map((name) => toDo(['get', 'delete'], configMaps, { name }));
  const needs = { access: permitted(toDo(['create'], configMaps), ...byName) };
  const caughtBy = 'The valid dependent is still there';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('a dependent outlives a misnamed reference to its owner', options, async ({ cluster, oc }) => {
    const namespace = await oc.namespace();
    const create = async (name: string): Promise<string> =>
      (await oc`create configmap ${name} -o jsonpath={.metadata.uid}`).stdout;
    const ownersOf = async (name: string): Promise<string[] | 'deleted'> => {
      const found = await cluster.find(configMaps, { name, namespace });
      return found ? (found.metadata.ownerReferences ?? []).map(({ name }) => name) : 'deleted';
    };

    const uid = await given('Create two owners, and a valid dependent of both', async () => {
      const uids = { [owner]: await create(owner), [spare]: await create(spare) };
      await oc({ input: owned(valid, uids) })`create -f -`;
      fieldPremise(cluster, configMaps, { name: owner, namespace }, ['metadata', 'uid'], uids[owner]);
      return uids[owner];
    });
    // The second reference, to nothing at all, makes the collector look at both.
    await given("A dependent that has the first owner's uid under another name is collected", async () => {
      await oc({ input: owned(invalid, { misnamed: uid, gone: `0-${uid}` }) })`create -f -`;
      await eventually(async () => expect(await ownersOf(invalid), `owners of ${invalid}`).to.equal('deleted'));
      expect(await ownersOf(valid), `owners of ${valid}`).to.deep.equal([owner, spare]);
    });
    await given('Delete the second owner, which makes the collector look at the valid dependent', async () => {
      await oc`delete configmap ${spare} --wait=false`;
      await eventually(async () => expect(await ownersOf(valid), `owners of ${valid}`).to.not.include(spare));
    });

    await step(caughtBy, async () => expect(await ownersOf(valid), `owners of ${valid}`).to.deep.equal([owner]));
  });
});
