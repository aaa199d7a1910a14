import { expect } from 'chai';
import fc from 'fast-check';
import { draftFrom } from '../../../cli/draft/index.ts';
import { drafted, plain, session, typedAt } from './support.ts';

describe('reading a transcript', () => {
  const prompts = [
    ...['$ ', '$', '# ', '% ', ']$ ', '[me@host dir]$ ', '[root@host ~]# ', 'me@host:~/a$ ', '(venv) me@host:~$ '],
    ...['me@mac Downloads % ', 'mac:dir me$ ', 'me@host ~/a (fix)> ', '➜  a git:(fix) ✗ ', '➜  ~ ', '➜  ', '➜  oc '],
    ...['PS C:\\Users\\me> ', '~/a on fix\n❯ ', '╭─me@host ~/a\n╰─$ ', ''],
  ];
  const forms: Record<string, string[]> = {
    ...Object.fromEntries(
      prompts.map((prompt) => [
        `the prompt ${JSON.stringify(prompt)}`,
        session.flatMap(([command, output]) => [prompt + command, output, '']),
      ]),
    ),
    'two prompts': [...plain.slice(0, 2), ...typedAt('➜  ~ ').slice(2)],
    'the alias k': plain.map((line) => line.replace('$ oc', '$ k')),
    'a path to oc': plain.map((line) => line.replace('$ oc', '$ ./bin/oc')),
    'a fence': ['```sh', ...plain, '```'],
    'one backtick at each end': [`\`${plain.join('\n')}`, '`'],
    'a quoted fence': ['```', ...plain, '```'].map((line) => `> ${line}`),
    'an indent': plain.map((line) => `    ${line}  `),
    HTML: ['<details><pre><code>', ...plain.map((line) => line.replaceAll('"', '&quot;')), '</code></pre></details>'],
    Jira: [`{code:java}${plain.join('\n')}{code}`],
    AsciiDoc: ['[source,terminal]', '----', ...plain, '----'],
    'no-break spaces': plain.map((line) => line.replaceAll(' ', '\u00a0')),
    "a word processor's quotes and dashes": plain.map((line) =>
      line
        .replace(/'(.*)'/, '‘$1’')
        .replace(/"(.*?)"/g, '“$1”')
        .replace('--', '–'),
    ),
    'the log of script': session.flatMap(([command, output]) => [
      `\x1b[?2004h\x1b]0;a title\x07\x1b[32mme@host\x1b[0m:~$ ox\b\x1b[K${command.slice(1)}`,
      '\x1b[?2004l',
      output,
    ]),
  };
  for (const [form, lines] of Object.entries(forms))
    it(`gives the plain spec, ready to run, for ${form}`, () => {
      const { shown, notes, isDraft } = drafted(...lines);
      expect({ shown, notes, isDraft }).to.deep.equal({ shown: plain, notes: [], isDraft: false });
    });

  it('takes output from a block of its own, and says so', () => {
    const { shown, notes } = drafted('```', ...plain.slice(0, -1), '```', 'It prints:', '```', '7', '```');
    expect(shown).to.deep.equal(plain);
    expect(notes[0]).to.equal("Line 6: The block at line 10 was taken for this command's output.");
  });

  it('keeps a loop, a heredoc and a continued line whole, less the second prompt', () => {
    const lines = ['$ for a in b', '> do oc create cm $a', '> done', 'configmap/b created', '$ oc get \\', '> cm b'];
    const heredoc = ['$ oc apply -f - <<E', '# a comment', '', 'oc get: a', 'E', 'a/b created'];
    const expected = [...lines.map((line) => line.replace(/^> /, '')), 'b', ...heredoc];
    expect(drafted(...lines, 'b', ...heredoc).shown).to.deep.equal(expected);
  });

  it('takes a loop with no prompt for a command, and says so', () => {
    const { commands, notes } = drafted(...plain, 'for a in 1', 'do', '  oc get quota -o name', 'done', 'a');
    expect(commands.slice(2).map(({ output }) => output)).to.deep.equal([['7'], ['a']]);
    expect(notes).to.deep.equal(['Line 7: This has no prompt. Is it a command?']);
  });

  it('parts a prompt from output that has no final newline', () => {
    const { shown } = drafted('[a@b ~]$ oc get ns a -o jsonpath={.kind}', 'Namespace[a@b ~]$ oc whoami', 'me');
    expect(shown).to.deep.equal(['$ oc get ns a -o jsonpath={.kind}', 'Namespace', '$ oc whoami', 'me']);
  });

  it('takes no command from the examples in output, or from a script in a manifest', () => {
    const made = ['$ oc new-project a', 'Now using project "a".', '', '    oc new-app example', ''];
    const { commands } = drafted(...made, '```', 'kind: Pod', 'args:', '- |', '  sleep 5', '```', ...plain);
    expect(commands.map(({ text }) => text)).to.deep.equal(['oc new-project a', ...session.map(([typed]) => typed)]);
  });

  it('makes one command of each line that was typed on a node', () => {
    const { shown, text } = drafted(
      '$ oc --context a debug node/$NODE',
      'Starting pod/a-debug ...',
      'sh-5.1# chroot /host',
      'sh-5.1# cat /etc/a',
      'b',
      "sh-5.1# journalctl | grep 'c d'",
      'c d',
      'sh-5.1# exit',
      'Removing debug pod ...',
      '$ oc whoami',
      'me',
    );
    const onNode = '$ oc --context a debug -q node/$NODE -- chroot /host';
    expect(shown).to.deep.equal([
      ...[`${onNode} cat /etc/a`, 'b', `${onNode} sh -c 'journalctl | grep '"'"'c d'"'"`, 'c d'],
      ...['$ oc whoami', 'me'],
    ]);
    expect(text).to.include('Starting pod/a-debug ...').and.include('Removing debug pod ...');
  });

  it('makes a file of what cat shows, or of a manifest above the command that reads it', () => {
    const { spec, shown, counts } = drafted(
      ...['$ cat /tmp/a.yaml', 'kind: A', '$ oc apply -f /tmp/a.yaml', 'a/a created'],
      ...['```yaml', 'kind: B', '```', '$ oc apply -f b.yaml', 'b/b created'],
    );
    expect(spec.files.map(({ name, content }) => name + content)).to.deep.equal(['a.yamlkind: A\n', 'b.yamlkind: B\n']);
    expect(shown).to.deep.equal(['$ oc apply -f a.yaml', 'a/a created', '$ oc apply -f b.yaml', 'b/b created']);
    expect(counts).to.deep.equal({ command: 2, output: 2, file: 3, prose: 0 });
  });

  it('makes a file of a manifest that no command reads, without the prose after it', () => {
    const { spec, notes } = drafted('```', 'kind: A', '```', '', 'Apply that.', ...plain);
    expect(spec.files.map(({ name, content }) => [name, content])).to.deep.equal([['line-2.yaml', 'kind: A\n']]);
    expect(notes[0]).to.include('add `oc apply -f line-2.yaml`');
  });

  it('keeps and counts every line, in a spec that loads, whatever their order', () => {
    const shapes = [
      ...['$ oc get cm @', 'oc create cm @', '# oc label cm @ a=b', 'sh-5.1# ls @', '$ oc debug node/@', "$ echo '@"],
      ...['$ oc apply -f - <<@', '$ oc apply -f @', '$ oc get @ \\', '$ for a in @', '$ cat @ | grep a', '$ # @'],
      ...['@', '  @: a', 'kind: @', 'Then I looked at @.', '1. Do @', '## Verify: @', '<!-- @', '> @', '[@]', '$@'],
      ...['```', '~~~', '{code}', '<pre>', '</pre>', ''],
    ];
    const property = fc.property(fc.array(fc.constantFrom(...shapes), { maxLength: 14 }), (chosen) => {
      const lines = ['$ oc get ns @', '@', ...chosen].map((shape, at) => shape.replace('@', `w${at}w`));
      const { text } = drafted(...lines);
      const body = text.replace(/^> \*\*TODO.*/gm, '');
      expect(lines.join('\n').match(/w\d+w/g)).to.satisfy((words) => words.every((word) => body.includes(word)), text);
      const { counts } = drafted(...lines);
      const counted = counts.command + counts.output + counts.file + counts.prose;
      const hasMarkup = lines.some((line) => /^(```|~~~|\{code|<\/?pre)/.test(line));
      if (!hasMarkup) expect(counted, text).to.equal(lines.filter(Boolean).length);
    });
    fc.assert(property, { numRuns: 300, seed: 1 });
  });

  const repeated = {
    commands: '$ oc create cm a\nconfigmap/a created\n$ oc get cm\nNAME  AGE\na     1s\n',
    output: 'pod-bcdfg   1/1   Running   5m   10.0.0.1\n',
    prose: '\nThen I looked at it.\n',
    blocks: '```\nkind: A\n```\n',
    'open quotes': "$ oc get 'a\n",
    'open heredocs': 'oc apply -f - <<E\n',
    'open loops': 'for a in b\n',
    ...Object.fromEntries(
      ['a', ' ', '1.', 'A b ', '[', '`', '\x1b[', 'a-'].map((text) => [JSON.stringify(text), text]),
    ),
  };
  for (const [name, piece] of Object.entries(repeated))
    it(`takes time in proportion to a paste of ${name}`, () => {
      const cpuFor = (size: number) => {
        const before = process.cpuUsage();
        draftFrom(`$ oc get ns a\n${piece.repeat(size / piece.length)}.`, 'TEAM-1', 'Tests');
        return process.cpuUsage(before).user / 1000;
      };
      // Eight times the input would take 64 times as long, if the time grew with its square.
      const small = cpuFor(5000);
      expect(cpuFor(40_000)).to.be.below(20 * small + 100);
    });
});
