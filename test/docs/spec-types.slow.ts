import { join } from 'node:path';
import { expect } from 'chai';
import ts from 'typescript';
import { blocks, typeScriptSpecs } from '../support/adding-a-bug.ts';
import { root } from '../support/cli.ts';

describe('the TypeScript examples of docs/adding-a-bug.md and docs/domains.md', () => {
  it('type-check as the built-in code does, with nothing unused', () => {
    const examples = [...typeScriptSpecs, ...blocks('ts', 'docs/domains.md')];
    const files = new Map(examples.map((source, at) => [join(root, `specs/${at}.spec.ts`), source]));

    const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
    const options = {
      ...ts.parseJsonConfigFileContent(config, ts.sys, root).options,
      noUnusedLocals: true,
      noUnusedParameters: true,
    };
    const host = { ...ts.createCompilerHost(options) };
    const fromDisk = host.getSourceFile;
    host.getSourceFile = (name, version) =>
      files.has(name) ? ts.createSourceFile(name, files.get(name)!, version) : fromDisk(name, version);
    const program = ts.createProgram([...files.keys()], options, host);
    const faults = [...files.keys()].flatMap((name) => ts.getPreEmitDiagnostics(program, program.getSourceFile(name)!));
    expect(ts.formatDiagnostics(faults, host)).to.equal('');
  });
});
