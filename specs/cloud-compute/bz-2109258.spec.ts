import { bug, check, expect, step } from 'reverify';
import { machineSetCopy } from 'reverify/machine-api';
import { oldAnnotation, scaleDownAlone } from './bz-2109258/scale-down.ts';

const title = 'Scaling down honours the old delete-machine annotation';

bug('BZ-2109258', { title, component: 'Cloud Compute', fixedIn: '4.12' }, () => {
  const needs = { copy: machineSetCopy(2) };
  const disrupts = 'creates and deletes machines';
  const caughtBy = 'The annotated Machine is the one that goes';
  const options = { needs, disrupts, beside: 'anything', caughtBy } as const;

  check('the annotation outranks the delete policy', options, async ({ cluster, copy }) => {
    const set = await step('Copy a MachineSet, with the policy Newest', () => copy.create({ deletePolicy: 'Newest' }));
    const { older, younger } = await step('Grow it to two Ready machines', () => set.addYoungerMachine());
    await step('Annotate the older Machine', () => set.annotate(older, oldAnnotation, 'true'));
    await step('Scale down to one', () => scaleDownAlone(cluster, set, { older, younger }));
    await step(caughtBy, async () => expect(await set.chosenToGo(older, younger), 'Deleted Machines').to.eql([older]));
  });
});
