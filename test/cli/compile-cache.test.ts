import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { root, scratch } from '../support/cli.ts';

describe('the cache of compiled source', () => {
  const [copy, TMPDIR] = [scratch(), scratch()];
  const cache = join(TMPDIR, `tsx-reverify-${process.geteuid()}`);
  const own = join(copy, 'own.ts');
  const load = async (file: string) => {
    const script = `(await import('node:module')).register('./cli/compile-cache.js', import.meta.url); await import('${file}');`;
    const args = ['--input-type=module', '--eval', script];
    return (await execa(process.execPath, args, { cwd: copy, env: { TMPDIR } })).stdout;
  };
  const alterCache = () => {
    const file = join(cache, readdirSync(cache)[0]);
    writeFileSync(file, readFileSync(file, 'utf8').replace('"one"', '"kept"'));
  };

  before(function () {
    // Later releases of Node leave it all to tsx.
    if ('registerHooks' in process.getBuiltinModule('node:module')) this.skip();
    mkdirSync(join(copy, 'cli'));
    cpSync(join(root, 'cli/compile-cache.js'), join(copy, 'cli/compile-cache.js'));
    symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
    writeFileSync(join(copy, 'package.json'), '{"type":"module"}');
  });

  it('is used while it is private and the source stays the same', async () => {
    writeFileSync(own, 'console.log("one" as string);');
    expect(await load(own)).to.equal('one');
    alterCache();
    expect(await load(own)).to.equal('kept');
    chmodSync(cache, 0o777);
    expect(await load(own)).to.equal('one');
    chmodSync(cache, 0o700);
    writeFileSync(own, 'console.log("two" as string);');
    expect(await load(own)).to.equal('two');
  });

  it("leaves someone else's TypeScript to tsx, which finds files without their ending", async () => {
    const theirs = scratch();
    writeFileSync(join(theirs, 'package.json'), '{"type":"module"}');
    writeFileSync(join(theirs, 'word.ts'), 'export const word: string = "theirs";');
    writeFileSync(join(theirs, 'main.ts'), 'import { word } from "./word"; console.log(word);');
    expect(await load(join(theirs, 'main.ts'))).to.equal('theirs');
  });
});
