import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import {
  compile,
  compilerErrors,
  losses,
  releasedEntries,
  releasedFolder,
  root,
  undocumented,
} from '../api/entries.ts';
import { scratch } from '../support/cli.ts';

/** A file of the snapshot, a piece of it, and what replaces that. */
type Edit = [file: string, piece: string, replacement: string];

const harmful: Record<string, [...Edit, fault: string]> = {
  'a removed export': ['index', 'attach, note', 'attach', 'reverify.note is lost.'],
  'a removed type': ['index', 'Query, ', '', 'reverify.Query is lost.'],
  'a value that is now only a type': [
    'node/index',
    '{ ClusterNode }',
    'type { ClusterNode }',
    'reverify/node.ClusterNode is lost.',
  ],
  'a removed method': ['cluster/cluster', 'uniqueName(stem: string): string;', '', 'Cluster.uniqueName is lost.'],
  'a method made private': ['cluster/change/changes', ' delete(', ' private delete(', 'Changes.delete is lost.'],
  'a narrowed parameter': [
    'cluster/observe/view',
    'name: string | Name',
    'name: string',
    'View.get(parameter 1) no longer accepts Name.',
  ],
  'a new required parameter': [
    'cluster/observe/view',
    'sync()',
    'sync(how: string)',
    'View.sync(parameter 1) is now required.',
  ],
  'a narrowed type parameter': [
    'scenario/step',
    'step<T>',
    'step<T extends string>',
    'reverify.step<type parameter 1> no longer accepts unknown.',
  ],
  'a removed option': ['scenario/catalog', 'optIn?: boolean;', '', 'CheckOptions.optIn is lost.'],
  'a new required option': [
    'scenario/catalog',
    'fixedIn?: string;',
    'fixedIn?: string; owner: string;',
    'BugOptions.owner is new and required.',
  ],
  'an option made required': ['scenario/catalog', 'caughtBy?:', 'caughtBy:', 'CheckOptions.caughtBy is now required.'],
  'a widened return type': [
    'cluster/cluster',
    'Kind): Promise<boolean>',
    'Kind): Promise<boolean | null>',
    'Cluster.serves() may now be null.',
  ],
  'a field made optional': ['scenario/need', 'costs:', 'costs?:', 'NeedContext.costs may now be undefined.'],
  'a field made read-only': [
    'cluster/cluster',
    'willBeChanged',
    'readonly willBeChanged',
    'Cluster.willBeChanged is now read-only.',
  ],
  'a callback that is given less': [
    'cluster/observe/view',
    'onChange(listener: (change: Change<T>)',
    'onChange(listener: ()',
    'View.onChange(parameter 1)(parameter 1) is lost.',
  ],
  'a removed setting': ['settings/schema', 'settleFor:', 'settleTime:', '.azure.settleFor is lost.'],
  'a removed deadline name': [
    'settings/schema',
    "keyof Settings['deadlines']",
    "Exclude<keyof Settings['deadlines'], 'nodeUpdate'>",
    '.deadline no longer accepts "nodeUpdate".',
  ],
};

const harmless: Edit[] = [
  ['index', 'attach, note', 'attach, note, chart'],
  ['cluster/cluster', 'private readonly namesGiven;', 'private renamed; added(): void;'],
  ['cluster/cluster', 'uniqueName(stem: string)', 'uniqueName(stem: string | number, more?: boolean)'],
  ['cluster/cluster', 'Promise<Kind<T> | undefined>', 'Promise<Kind<T>>'],
  ['cluster/observe/wait', 'deadline: DeadlineName', 'deadline: DeadlineName | number'],
  ['scenario/catalog', 'optIn?: boolean;', 'optIn?: boolean; claims?: string[];'],
  ['scenario/need', 'costs:', 'added: string; costs:'],
  ['scenario/need', '} & {', '} & { oc: string;'],
];

describe('the check of the API', () => {
  const folder = scratch();
  const released = releasedEntries();
  let program, broken, grown, found;

  function edited(name: string, edits: string[][]) {
    cpSync(releasedFolder, join(folder, name), { recursive: true });
    for (const [file, piece, replacement] of edits) {
      const path = join(folder, name, 'helpers', `${file}.d.ts`);
      const text = readFileSync(path, 'utf8');
      expect(text).to.include(piece);
      writeFileSync(path, text.replace(piece, replacement));
    }
    return releasedEntries(join(folder, name));
  }

  before(() => {
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
    writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
    writeFileSync(join(folder, 'unresolved.d.ts'), "export { gone } from 'no-such-package';");
    [broken, grown] = [edited('broken', Object.values(harmful)), edited('grown', harmless)];
    program = compile([...[released, broken, grown].flatMap(Object.values), join(folder, 'unresolved.d.ts')]);
    found = losses(program, released, broken);
  });

  for (const [change, [, , , fault]] of Object.entries(harmful))
    it(`fails for ${change}`, () => void expect(found.join('\n')).to.include(fault));

  it('fails for a removed entry', () => {
    const rest = { ...released };
    delete rest['reverify/hive'];
    expect(losses(program, released, rest)).to.deep.equal(['reverify/hive is lost.']);
  });

  it('fails for declarations whose imports are missing', () => {
    expect(compilerErrors(program, join(folder, 'unresolved')).join()).to.include(
      "Cannot find module 'no-such-package'",
    );
  });

  it('lets the API grow', () => {
    expect(losses(program, released, grown)).to.deep.equal([]);
  });

  it("fails for an export that its entry's section of the manual does not name", () => {
    const entries = { 'reverify/azure': released['reverify/azure'] };
    const manual =
      '## `reverify/azure`\n`scaleSetNodes(options)`, `ScaleSets`, Backends, `LoadBalancer.x`\n## Other\n`NodeWatch`';
    expect(undocumented(program, entries, manual)).to.have.members(
      ['Backends', 'LoadBalancer', 'NodeWatch'].map((name) => `reverify/azure.${name}`),
    );
  });
});
