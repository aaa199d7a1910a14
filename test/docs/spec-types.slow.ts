import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import ts from 'typescript';
import { translate } from '../../cli/transcript/index.ts';
import { otherSpecs, polished } from '../support/adding-a-bug.ts';
import { root } from '../support/cli.ts';

describe('drafts from transcripts, and the specs of docs/adding-a-bug.md', () => {
  it('type-check as built-in specs, with nothing unused', () => {
    const transcripts = [
      readFileSync(join(root, 'test/docs/fixtures/transcript.txt'), 'utf8'),
      '$ oc get pods | sort',
      '$ oc adm cordon a\n$ sleep 1\n$ oc run a --timeout=1h\nerror: no\n$ oc debug node/a',
      '$ oc create ns b-1\n$ oc get pods -A\nNAMESPACE   AGE\nb-1   5s\n$ oc exec a -- ls\n...\nb-1',
    ];
    const drafts = transcripts.map((transcript) => translate('TEAM-1', 'Tests', transcript).source);
    const files = new Map(
      [...drafts, polished, ...otherSpecs].map((source, at) => [join(root, `specs/${at}.spec.ts`), source]),
    );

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
