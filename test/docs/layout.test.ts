import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect } from 'chai';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import { root } from '../support/cli.ts';

const entries = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).exports;

/** The files that are loaded with this one. A statement that is all types loads none. */
function importsOf(file: string): string[] {
  const { statements } = ts.createSourceFile(file, readFileSync(join(root, file), 'utf8'), ts.ScriptTarget.Latest);
  return statements.flatMap(({ moduleSpecifier, importClause, isTypeOnly }: any) => {
    const name = isTypeOnly || importClause?.isTypeOnly ? '' : (moduleSpecifier?.text ?? '');
    if (name.startsWith('.')) return relative(root, join(root, dirname(file), name));
    return /^reverify\b/.test(name) ? join(entries[name.replace('reverify', '.')]['reverify-source']) : [];
  });
}

describe('the source', () => {
  it('has no cycle of imports', () => {
    const [seen, cycles] = [new Set<string>(), []];
    const visit = (file: string, path: string[]) => {
      if (path.includes(file)) return void cycles.push([...path.slice(path.indexOf(file)), file].join(' > '));
      if (seen.has(file)) return;
      seen.add(file);
      for (const next of importsOf(file)) visit(next, [...path, file]);
    };
    for (const file of globSync('{cli,core,helpers,lab,reports,specs}/**/*.ts', { cwd: root, ignore: ['reports/out'] }))
      visit(file, []);
    expect(seen.size).to.be.above(300);
    expect(cycles).to.deep.equal([]);
  });
});
