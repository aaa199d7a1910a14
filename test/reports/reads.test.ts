import { expect } from 'chai';
import { recordObjects } from '../../core/cluster/observe/reads.ts';
import { recordCommand } from '../../core/scenario/findings.ts';
import { step } from '../../core/scenario/step.ts';
import { commandScript } from '../../reports/commands.ts';
import { inScope } from '../support/scope.ts';

describe('what a step read through the API', () => {
  const scriptOf = (body) =>
    inScope({}, async ({ findings }) => {
      await step('Look', body);
      return commandScript(findings.steps[0]!.commands);
    });
  const object = (name, more = {}): any => ({ metadata: { name }, ...more });

  it('is shown once, as it was last', async () => {
    const script = await scriptOf(() => {
      for (const ready of [0, 1]) recordObjects('oc get pdb a', [object('a', { status: { ready } })]);
      recordObjects('oc get nodes', [object('n1'), object('n2')]);
      recordObjects('oc get pods b', []);
    });
    expect(script.match(/^oc .*/gm)).to.deep.equal(['oc get pdb a -o yaml', 'oc get nodes', 'oc get pods b']);
    expect(script)
      .to.include('ready: 1')
      .and.include('#   n1, n2')
      .and.include('#   (none)')
      .and.not.include('ready: 0');
  });

  it("leaves out a Secret's values", async () => {
    const script = await scriptOf(() => recordObjects('oc get secrets s', [object('s', { data: { pin: 'MTIz' } })]));
    expect(script).to.include('name: s').and.not.include('MTIz');
  });

  it('is not shown for a step that only prepares a write', async () => {
    const script = await scriptOf(() => {
      recordObjects('oc get nodes n', [object('n')]);
      recordCommand('equivalent', 'oc label nodes n a=b');
    });
    expect(script.match(/^oc .*/gm)).to.deep.equal(['oc label nodes n a=b']);
  });
});
