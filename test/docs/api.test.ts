import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import ts from 'typescript';
import { root } from '../support/cli.ts';

const read = (file: string) => readFileSync(join(root, file), 'utf8');

/** Every entry is a list of named exports, so its syntax says it all. */
function exportsOf(file: string) {
  return ts.createSourceFile(file, read(file), ts.ScriptTarget.Latest).statements.flatMap((statement: any) => {
    if (ts.isExportDeclaration(statement)) return (statement.exportClause as any).elements.map((one) => one.name.text);
    const isExported = statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword);
    return isExported ? [statement.name.text] : [];
  });
}

describe('the manual', () => {
  const sections = ['docs/api.md', 'docs/domains.md'].flatMap((page) => read(page).split(/^## /m));
  const entries = Object.entries<any>(JSON.parse(read('package.json')).exports);

  for (const [path, files] of entries.filter(([, files]) => typeof files === 'object')) {
    const entry = join('reverify', path);
    it(`names every export of ${entry} in its section`, () => {
      const section = sections.filter((text) => text.startsWith(`\`${entry}\`\n`)).join('');
      const named = [...section.matchAll(/(`+)(.+?)\1/g)].map(([, , code]) => code.replace(/[(<].*/s, ''));
      const exported = exportsOf(files['reverify-source']);
      expect(exported).to.not.deep.equal([]);
      expect(exported.filter((name) => !named.includes(name))).to.deep.equal([]);
    });
  }
});
