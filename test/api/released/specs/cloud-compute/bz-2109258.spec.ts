import { bug, check, expectEqual, step } from 'reverify';
import { machineSetCopy } from 'reverify/machine-api';

const title = 'Scaling down honours the old delete-machine annotation';

bug('BZ-2109258', { title, component: 'Cloud Compute', fixedIn: '4.12' }, () => {
  const needs = { copy: machineSetCopy(2) };
  const disrupts = 'creates and deletes machines';
  const caughtBy = 'The annotated Machine is the one that goes';
  const annotation = 'machine.openshift.io/cluster-api-delete-machine';

  check('the annotation outranks the delete policy', { needs, disrupts, caughtBy }, async ({ copy }) => {
    const set = await step('Copy a MachineSet, with the policy Newest', () => copy.create({ deletePolicy: 'Newest' }));
    const { older, younger } = await step('Grow it to two Ready machines', () => set.addYoungerMachine());
    await step('Annotate the older Machine', () => set.annotate(older, annotation, 'true'));
    await step('Scale down to one', () => set.scaleTo(1));
    await step(caughtBy, async () => expectEqual('Deleted Machines', await set.chosenToGo(older, younger), [older]));
  });
});
