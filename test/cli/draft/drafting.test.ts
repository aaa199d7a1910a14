import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { outputMatches } from '../../../core/markdown/output.ts';
import { reverify, root, scratch } from '../../support/cli.ts';
import { drafted, plain } from './support.ts';

describe('the expected output of a draft', () => {
  const cases: Record<string, [command: string, pasted: string[], expected: string[]]> = {
    'loosens an age only in its column': [
      'oc get pods',
      ['NAME   CPU   AGE', '5m     10m   3h2m'],
      ['NAME   CPU   AGE', '5m     10m   [..]'],
    ],
    'keeps text in any script': ['oc whoami', ['é 名 👩\u200d💻 a\u200bb'], ['é 名 👩\u200d💻 ab']],
    'keeps a duration': ['oc get cm a -o yaml | grep period', ['period: 5s'], ['period: 5s']],
    'loosens generated names, times and addresses': [
      'oc get events -o name',
      ['web-5f8cb58479-jpxfp 2024-01-02T03:04:05Z 10.1.2.3'],
      ['web-[..] [..] [..]'],
    ],
    'keeps what was typed': ['oc get svc -o yaml | grep 10.1.2.3', ['ip: 10.1.2.3'], ['ip: 10.1.2.3']],
    "names the check's namespace": ['oc get cm a -o yaml', ['  namespace: default'], ['  namespace: $NAMESPACE']],
    'keeps a namespace that was asked for': ['oc get cm -n default', ['namespace: default'], ['namespace: default']],
    'does not expect that an object was there': ['oc apply -f a', ['a/b configured'], ['a/b [..]']],
    'has the status of a refusal': ['oc create cm A', ['error: bad name'], ['error: bad name', '[1]']],
    'has warnings after the output': ['oc create cm a', ['Warning: b', 'a created'], ['a created', 'Warning: b']],
    'opens both ends of a cut object': [
      'oc get co a -o yaml',
      ['a:', '<--snip-->', 'b:'],
      '... a: ... b: ...'.split(' '),
    ],
  };
  for (const [name, [command, pasted, expected]] of Object.entries(cases))
    it(name, () => expect(drafted(`$ ${command}`, ...pasted).shown.slice(1)).to.deep.equal(expected));

  it('holds the lines of an excerpt together', () => {
    const [{ output }] = drafted('$ oc get co a -o yaml', '....', 'status: "False"', 'type: Degraded', '…').commands;
    const operator = (degraded: string) => ['status: "False"', 'type: Progressing', degraded, 'type: Degraded'];
    expect(outputMatches(output, operator('status: "False"'))).to.equal(true);
    expect(outputMatches(output, operator('status: "True"'))).to.equal(false);
  });

  it('is verified after the last change that is looked at, and waited for', () => {
    const { steps } = drafted(
      ...plain,
      '$ oc version',
      'Client Version: 4',
      '$ oc delete quota limits',
      'deleted',
    ).spec;
    expect(steps.map(({ verifies, blocks }) => [verifies, blocks[0].commands.length, blocks[0].within])).to.deep.equal([
      [false, 2, undefined],
      [true, 1, '30s'],
      [false, 2, undefined],
    ]);
  });

  it('keeps a sleep, and tells of within and during', () => {
    const { shown, text, isDraft } = drafted('$ sleep 30', ...plain);
    expect([shown[0], isDraft]).to.deep.equal(['$ sleep 30', false]);
    expect(text).to.include('`within=`').and.include('`during=`');
  });

  it('has no credential of the paste', () => {
    const { text, isDraft } = drafted(
      '$ oc login -u me -p first-hidden',
      '$ oc create secret generic a --from-literal=b=second-hidden',
      '$ oc extract secret/a --to=-',
      'third-hidden',
      '$ oc get secret a -o yaml',
      'kind: Secret\ndata:\n  b: fourth-hidden',
    );
    expect([text.includes('hidden'), isDraft], text).to.deep.equal([false, true]);
  });
});

describe('the notes of a draft', () => {
  const cases = {
    '1. Delete the pool.': 'does not run',
    '\nActual results:': 'may show the bug',
    'The pool has recovered now.': 'Is it prose?',
    '$ oc label node worker-7 a=b': "reporter's node",
    '$ oc logs -n openshift-dns dns-x7k2p\na': 'generated name',
    '$ oc get cm theirs\na': 'does not make theirs',
    '$ oc create job a --from=cronjob/theirs': 'does not make theirs',
    '$ oc set env deploy/theirs A=b': 'does not make theirs',
    '$ oc create cm a -n theirs': 'the namespace theirs',
    '$ oc get clusterversion\na': "reporter's cluster",
    '$ oc apply -f a.yaml': 'does not show a.yaml',
    '$ oc create cm $MINE': 'does not set $MINE',
    '$ oc whoami | openssl x509\na': 'no command openssl',
    '$ ./check.sh': "reporter's files",
    '$ oc adm release info\na': 'cannot run "oc adm release"',
    '$ oc create cm a &': 'background',
    '$ oc edit quota limits': 'no editor',
    '$ oc get quota -w\na': 'never ends',
    '$ oc get quota <name>': 'placeholder',
    "$ oc get quota 'a": 'does not end',
    '$ oc get quota limits': 'No output is shown',
    '$ oc get quota | grep a': 'find nothing',
    '$ oc get quota -o yaml | yq .items\n[\n]': '-o json',
    '$ oc create cm a --from-literal=b=it’s': 'curly quotes',
    'sh-5.1# grep a /etc/b': 'in a pod or on a node',
    'my box → oc whoami\nme': 'taken for a prompt',
  };
  for (const [lines, note] of Object.entries(cases))
    it(`say "${note}" for ${JSON.stringify(lines)}`, () => {
      const { notes, text, isDraft } = drafted(...plain, lines);
      expect([notes.some((given) => given.includes(note)), isDraft], text).to.deep.equal([true, true]);
      expect(text).to.include(note);
    });

  it('are absent where the paste itself shows that an object is not there', () => {
    const { notes } = drafted('$ oc get cm a', 'Error from server (NotFound): configmaps "a" not found');
    expect(notes).to.deep.equal([]);
  });

  it('leave numbered steps in view', () => {
    expect(drafted('1. Break the pool.', '2. Mend it:', ...plain).text).to.include(
      '\n1. Break the pool.\n2. Mend it:\n',
    );
  });
});

describe('reverify new --from', () => {
  async function create(content: string | Buffer, cwd = scratch()) {
    writeFileSync(join(cwd, 'comment.txt'), content);
    const result = await reverify(['new', 'team-1', '--component', 'Tests', '--from', 'comment.txt'], { cwd });
    const file = join(cwd, 'specs/tests/team-1.spec.md');
    return { ...result, cwd, spec: existsSync(file) ? readFileSync(file, 'utf8') : undefined };
  }

  it('does as the manual shows, also for a file from PowerShell, and never writes over a spec', async () => {
    const page = readFileSync(join(root, 'docs/from-a-transcript.md'), 'utf8');
    const [paste, printed, spec] = [...page.matchAll(/^(`{3,})\w+\n([^]*?)^\1$/gm)].map((match) => match[2]);
    const first = await create(Buffer.from(`\ufeff${paste.replaceAll('\n', '\r\n')}`, 'utf16le'));
    expect([first.exitCode, `${first.all}\n`, first.spec]).to.deep.equal([0, printed.replace(/.*\n/, ''), spec]);
    const second = await create(plain.join('\n'), first.cwd);
    expect([second.exitCode, second.spec]).to.deep.equal([2, spec]);
  });

  for (const [content, cause] of [
    ['Only words.', 'Cannot use the transcript comment.txt: it has no oc command'],
    ['$ oc get a\n'.repeat(100_000), 'Cannot read the transcript comment.txt: it is larger than 1 MiB'],
    [`$ oc get ns a\n${'a\n'.repeat(524_270)}`, 'Cannot use the transcript comment.txt: its spec would be larger than'],
  ])
    it(`writes nothing when it says "${cause}"`, async () => {
      const { exitCode, all, cwd } = await create(content);
      expect([exitCode, all.includes(cause), readdirSync(cwd)], all).to.deep.equal([2, true, ['comment.txt']]);
    });
});
