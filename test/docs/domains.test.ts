import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { blocks } from '../support/adding-a-bug.ts';
import { reverify, scratch } from '../support/cli.ts';

describe('the example of docs/domains.md', () => {
  const listWith = (settings: string) => {
    const folder = scratch();
    writeFileSync(join(folder, 'widgets.ts'), blocks('ts', 'docs/domains.md')[0]!);
    writeFileSync(join(folder, 'settings.yaml'), settings);
    return reverify(['list', '--config', join(folder, 'settings.yaml'), '--bug', 'NMO-34']);
  };

  it('loads from beside the settings file, and brings its deadline', async () => {
    const list = await listWith('domains: [./widgets.ts]\ndeadlines: { widget: 3m }');
    expect(list.exitCode, list.all).to.equal(0);
  });

  it('has a deadline that is unknown without it', async () => {
    const list = await listWith('deadlines: { widget: 3m }');
    expect(list.exitCode, list.all).to.equal(2);
    expect(list.all).to.include('widget');
  });
});
