import { expect } from 'chai';
import fc from 'fast-check';
import { translate } from '../../cli/transcript/index.ts';
import { UsageError } from '../../core/scenario/outcomes.ts';
import { ownNamespace, replay, workloadImage, type Answer } from '../support/replay.ts';

const text = (...lines: string[]) => lines.join('\n');
const manifest = 'kind: ConfigMap\nmetadata:\n  # name it\n  name: a\n';

describe('a transcript', () => {
  describe('is read', () => {
    for (const [form, transcript] of Object.entries({
      ...Object.fromEntries(
        ['$', '#', '%', 'sh-4.4#', 'bash-5.1$', '[me@host 4.3]$', 'me@host:~/work$', '(env) [root@b ~]#'].map(
          (prompt) => [`behind ${prompt}`, text(`${prompt} oc get cm -o name`, 'configmap/a', prompt)],
        ),
      ),
      'with CRLF': '$ oc get \\\r\n  cm -o name\r\nconfigmap/a\r\n',
      'with the second prompt': text('$ oc get \\', '> cm \\', '> -o name', 'configmap/a'),
      'in a code fence': text('Then:', '```console', '$ oc get cm -o name', 'configmap/a', '```', 'so it is there.'),
      'in a Jira block': text('{code:java}', '$ oc get cm -o name', 'configmap/a', '{code}'),
      indented: text('Steps:', '', '    $ oc get cm -o name', '    configmap/a', '', 'That is all.'),
      'among numbered steps': text('1. List them', '$ oc get cm -o name', 'configmap/a', '2. Look at it'),
      'with comments': text('# list them', '$ oc get cm -o name  # all', 'configmap/a', '# there it is'),
      'with no prompt': text('oc get cm -o name', 'configmap/a'),
      'with colours and no-break spaces': text('\x1b[1m$\x1b[0m oc\u00a0get cm -o name', 'configmap/a'),
      'of kubectl': text('$ ./kubectl get "cm" -o \'name\' 2>&1', 'configmap/a'),
    })) {
      it(form, async () => {
        expect(await replay(transcript, 'configmap/a')).to.deep.include({
          status: 'passed',
          commands: ['get cm -o name'],
        });
        expect((await replay(transcript, 'configmap/b')).status).to.equal('failed');
      });
    }

    it('where a prompt follows output on its line', async () => {
      const get = 'oc get pod a \\\n  -o jsonpath={.status.phase}';
      for (const prompt of ['$', '[me@host ~]$']) {
        const transcript = text(`${prompt} ${get}`, `Pending${prompt} ${get}`, `Running${prompt} `);
        expect((await replay(transcript, 'Pending', 'Running')).status).to.equal('passed');
        expect((await replay(transcript, 'Pending', 'Pending')).status).to.equal('failed');
      }
    });

    it("with the shell's quoting", async () => {
      const { calls } = await replay(
        String.raw`$ oc annotate cm a 'b=$c "d"' "e=\$f \"g\" \n" h\ i '' $'j\tk' 'l${'\n'}m'`,
      );
      expect(calls[0].args.slice(3)).to.deep.equal(['b=$c "d"', 'e=$f "g" \\n', 'h i', '', 'j\tk', 'l\nm']);
    });

    for (const [form, transcript] of Object.entries({
      'a heredoc': `$ oc apply -f - <<EOF\n${manifest}EOF`,
      'a heredoc with second prompts': `$ oc apply -f - << 'END'\n${`${manifest}END`.replace(/^/gm, '> ')}`,
      'a heredoc through cat': `$ cat <<EOF | oc apply -f -\n${manifest}EOF`,
      'a file that was written': `$ cat > a.yaml <<EOF\n${manifest}EOF\n$ oc apply --filename=./a.yaml`,
      'a file that was shown': `# vi a.yaml\n# cat a.yaml\n${manifest}\n# oc apply -f a.yaml`,
      'a file that is shown later': `$ oc apply -f a.yaml\n$ cat a.yaml\n${manifest}`,
      'a file that is piped': `$ cat a.yaml\n${manifest}$ cat a.yaml | oc apply -f -`,
      'a file that is redirected': `$ cat a.yaml\n${manifest}$ oc apply -f - < a.yaml`,
      echo: `$ echo '${manifest.trimEnd()}' | oc apply -f -`,
    })) {
      it(`with a manifest from ${form}`, async () => {
        const { status, commands, calls } = await replay(transcript);
        expect([status, commands, calls[0].input]).to.deep.equal(['passed', ['apply -f -'], manifest]);
      });
    }
  });

  describe('has its namespace replaced', () => {
    it('wherever it occurs, and its own set-up and removal become comments', async () => {
      const { status, calls, commands, source } = await replay(
        text(
          '$ oc new-project bug-7',
          'Now using project "bug-7" on server "https://api.example.com:6443".',
          '$ oc project bug-7',
          '$ oc -n bug-7 create --raw /api/v1/namespaces/bug-7/pods -f - <<EOF',
          '{"namespace": "bug-7", "host": "db.bug-7.svc", "for": "bug-7", "other": "bug-70"}',
          'EOF',
          'made in bug-7',
          '$ oc delete project/bug-7',
        ),
        `made in ${ownNamespace}`,
      );
      expect([status, commands]).to.deep.equal([
        'passed',
        [`create --raw /api/v1/namespaces/${ownNamespace}/pods -f -`],
      ]);
      expect(JSON.parse(calls[0].input!)).to.deep.equal({
        namespace: ownNamespace,
        host: `db.${ownNamespace}.svc`,
        for: ownNamespace,
        other: 'bug-70',
      });
      for (const kept of ['new-project bug-7', 'project bug-7', 'delete project/bug-7']) {
        expect(source).to.include(`// | $ oc ${kept}`);
      }
    });

    it('but not an object or an image of the same name', async () => {
      const transcript = text(
        '$ oc create ns web',
        '$ oc create deployment web --image=quay.io/team/web -n web',
        'deployment.apps/web created',
        '$ oc get sa web --as system:serviceaccount:web:web --namespace=web',
        'Error from server (Forbidden): cannot get "web" in the namespace "web"',
      );
      const stderr = `Error from server (Forbidden): cannot get "web" in the namespace "${ownNamespace}"`;
      expect(await replay(transcript, 'deployment.apps/web created', { exitCode: 1, stderr })).to.deep.include({
        status: 'passed',
        commands: [
          'create deployment web --image=quay.io/team/web',
          `get sa web --as system:serviceaccount:${ownNamespace}:web`,
        ],
      });
    });

    it("when it is only written in, unless it is the cluster's", async () => {
      const { commands } = await replay(
        text('$ oc create cm a -n openshift-config', '$ oc create sa default -n default'),
      );
      expect(commands).to.deep.equal(['create cm a -n openshift-config', 'create sa default']);
    });

    it('when a manifest makes it, whose labels are kept', async () => {
      const namespace = 'kind: Namespace\nmetadata: {name: demo, labels: {a: b}}\n';
      const transcript = `$ oc create -f - <<EOF\n${namespace}---\n${manifest}EOF\nnamespace/demo created\nconfigmap/a created`;
      const { status, commands, calls } = await replay(transcript, 'configmap/a created');
      expect([status, calls[1].input]).to.deep.equal(['passed', `---\n${manifest}`]);
      expect(commands[0]).to.equal(`patch namespace ${ownNamespace} --type=merge -p {"metadata":{"labels":{"a":"b"}}}`);
    });

    it('while other projects keep their names', async () => {
      const steps = [
        'new-project one',
        'new-project two',
        'create cm a -n one',
        'project one',
        'create cm b -n one',
        'delete ns one',
        'get ns',
      ];
      expect((await replay(text(...steps.map((step) => `$ oc ${step}`)))).commands).to.deep.equal([
        'new-project two',
        `create cm a -n ${ownNamespace}`,
        `project ${ownNamespace}`,
        'create cm b',
        `delete ns ${ownNamespace}`,
        'get ns',
      ]);
    });

    it("as is the internal registry's tools image", async () => {
      const { commands } = await replay(
        '$ oc run a --image=image-registry.openshift-image-registry.svc:5000/openshift/tools',
      );
      expect(commands).to.deep.equal([`run a --image=${workloadImage}`]);
    });
  });

  describe('holds a command to', () => {
    const denied = 'Error from server (Forbidden): exceeded quota';
    const pods = (...rows: string[]) => text('NAME   READY   RESTARTS   AGE', ...rows);
    const cases: Record<string, [transcript: string, same: Answer[], different: Answer[]]> = {
      'its output, less warnings': [
        text('$ oc create cm a', 'Warning: old', 'configmap/a created'),
        ['configmap/a created', { stdout: 'configmap/a created', stderr: 'Warning: other' }],
        ['', 'configmap/a created\nmore', { stdout: 'configmap/a created', exitCode: 1 }],
      ],
      'its error': [
        text('$ oc create cm a', denied),
        [{ exitCode: 1, stderr: `Warning: new\n${denied}` }],
        ['configmap/a created', { exitCode: 1, stderr: 'error: unknown flag' }, { exitCode: 2, stderr: denied }],
      ],
      'an error that names its file': [
        `$ cat a.yaml\n${manifest}$ oc create -f a.yaml\nError from server: error when creating "a.yaml": no`,
        [{ exitCode: 1, stderr: 'Error from server: error when creating "STDIN": no' }],
        [''],
      ],
      'the status that echo shows': [
        text('$ oc exec a -- false', '$ echo $?', '3'),
        [{ exitCode: 3 }],
        ['', { exitCode: 1 }],
      ],
      'the status that echo shows on its line': [
        text('$ oc get cm a -o name; echo "rc=$?"', 'configmap/a', 'rc=0'),
        ['configmap/a'],
        [{ stdout: 'configmap/a', exitCode: 1 }],
      ],
      "a container's status": [
        text('$ oc exec a -- ls /x', 'ls: no /x', 'command terminated with exit code 2'),
        [{ exitCode: 2, stderr: 'ls: no /x\ncommand terminated with exit code 2' }],
        ['', { exitCode: 2, stderr: 'command terminated with exit code 2' }],
      ],
      'a log that looks like trouble': [
        text('$ oc logs a', 'error: retrying', 'Warning: slow'),
        ['error: retrying\nWarning: slow'],
        [''],
      ],
      'no for an answer': [text('$ oc auth can-i get pods', 'no'), [{ stdout: 'no', exitCode: 1 }], ['yes']],
      'finding nothing': [
        text('$ oc get pods', 'No resources found'),
        [{ stderr: 'No resources found in x namespace.' }],
        [pods('a   1/1   0   1s')],
      ],
      'printing nothing': ['$ oc get pods -o name', [''], ['pod/a']],
      'its status alone, where the output was left out': [
        '$ oc create cm a',
        ['configmap/a created'],
        [{ exitCode: 1 }],
      ],
      'the lines that were not cut': [
        text('$ oc get cm a -o yaml', '...', '  b: c', '...'),
        ['data:\n  b: c\nkind: x'],
        ['  b: d'],
      ],
      'a table, less its ages, widths, order and generated names': [
        text(
          '$ oc get pods',
          pods('web-5d4f8b7c9-x2x7z   1/1   0   5s', 'web-5d4f8b7c9-zz2bq   0/1   2 (3s ago)   2m1s'),
        ),
        [pods('web-66b9d-b4c5d  0/1  2 (1m ago)  9d', 'web-66b9d-c4c5d  1/1  0  1s ')],
        [
          pods('web-66b9d-b4c5d  1/1  0  9d', 'web-66b9d-c4c5d  1/1  0  1s'),
          pods('db-66b9d-b4c5d  0/1  2 (1m ago)  9d', 'web-66b9d-c4c5d  1/1  0  1s'),
          pods('web-66b9d-b4c5d  0/1  2 (1m ago)  9d', 'web-66b9d-c4c5d  1/1  0  1s', 'other  1/1  0  1s'),
        ],
      ],
      'a description, across its blank lines': [
        text('$ oc describe secret a', 'Name:  a', '', 'Data', '====', 'b:  1 bytes', '', 'So it has one key.'),
        ['Name:     a\n\nData\n====\nb:  1 bytes'],
        ['Name:     a\n\nData\n====\nb:  2 bytes'],
      ],
      'a quantity that looks like an age': [
        text('$ oc get pods -o custom-columns=NAME:.a,CPU:.b', 'NAME   CPU', 'a      500m'),
        ['NAME CPU\na 500m'],
        ['NAME CPU\na 250m'],
      ],
      "a list of nodes, less the cluster's names and version": [
        text('$ oc get nodes', 'NAME   STATUS   AGE   VERSION', 'alpha   Ready   1d   v1.16.2'),
        ['NAME STATUS AGE VERSION\nbeta Ready 2h v1.34.3'],
        ['NAME STATUS AGE VERSION\nalpha NotReady 1d v1.16.2'],
      ],
      'an object, less what the server makes up': [
        text(
          '$ oc set env pod/a IP=192.0.2.1 -o yaml',
          'time: "2024-01-02T03:04:05Z"',
          'resourceVersion: "12"',
          'uid: 0a1b2c3d-0000-1111-2222-333344445555',
          'ips: [10.128.0.4, 192.0.2.1]',
        ),
        ['time: "2026-11-12T13:14:15Z"\nresourceVersion: "9"\nuid: ffff-1\nips: [10.131.7.7, 192.0.2.1]'],
        ['time: "2026-11-12T13:14:15Z"\nresourceVersion: "9"\nuid: ffff-1\nips: [10.131.7.7, 192.0.2.2]'],
      ],
      'a deletion, as any oc words it': [
        text('$ oc delete cm a', 'configmap "a" deleted from x namespace'),
        ['configmap "a" deleted', 'configmap "a" deleted from y namespace'],
        ['configmap "b" deleted'],
      ],
    };
    for (const [what, [transcript, same, different]] of Object.entries(cases)) {
      it(what, async () => {
        for (const answer of [...same, ...different]) {
          const { status, source } = await replay(transcript, answer);
          expect(status, `${JSON.stringify(answer)}\n${source}`).to.equal(same.includes(answer) ? 'passed' : 'failed');
        }
      });
    }

    it("nothing on a cluster that lacks the reporter's node", async () => {
      const { status, commands } = await replay('$ oc adm cordon alpha', { exitCode: 1 });
      expect([status, commands]).to.deep.equal(['broken', ['get node/alpha']]);
    });
  });

  describe('waits', () => {
    it('where it slept, for each read up to the next write', async () => {
      const steps = [
        'oc get a',
        'sleep 1m',
        'oc get b',
        'oc get c',
        'oc create cm d',
        'oc get e',
        'sleep 2; oc get f',
        'sleep 9',
      ];
      const { calls, source } = await replay(text(...steps.map((step) => `$ ${step}`)));
      expect(calls.map(({ within }) => within)).to.deep.equal([undefined, '120s', '120s', undefined, undefined, '30s']);
      expect(source).to.include('sleeps for 9 s');
    });

    it("for as long as a command's own time-out says", async () => {
      expect((await replay('$ oc wait mcp/a --for=condition=Updated --timeout 1h30m')).source).to.include(
        "timeout: '91m'",
      );
    });

    it('for a refusal by dry runs, since a write that got through could not be repeated', async () => {
      const refusal = { exitCode: 1, stderr: 'error: no' };
      expect(
        await replay(text('$ sleep 5', '$ oc run a -- sleep 1', 'error: no'), 'pod/a created', refusal),
      ).to.deep.include({
        status: 'passed',
        commands: ['run a --dry-run=server -- sleep 1', 'run a --dry-run=server -- sleep 1', 'run a -- sleep 1'],
      });
    });
  });

  describe('stays broken, runs nothing and keeps the text, given', () => {
    for (const [command, reason] of [
      ['oc get pods | grep web', 'pipe'],
      ['POD=web', 'variable'],
      ['oc get pod "$POD"', 'variable'],
      ['oc get pod `cat name`', 'substitution'],
      ['oc get pod/{a,b}', 'substitution'],
      ['oc create -f - <<EOF\nname: $NAME\nEOF', 'variable'],
      ['oc get pods > pods.txt', 'redirection'],
      ['oc get a && oc get b', 'several commands'],
      ['oc create -f unseen.yaml', 'does not show the file unseen.yaml'],
      ['oc create cm a --from-file=/etc/passwd', 'local files'],
      ['oc edit cm a', 'editor'],
      ['oc get pods -w', 'interrupted'],
      ['oc get pods --context other', 'chooses a cluster'],
      ['oc logs web-5d4f8b7c9-x2x7z', 'generated'],
      ['oc debug node/a\nsh-4.4# chroot /host\nsh-4.4# cat /etc/motd\nhello\nsh-4.4# exit', 'interactive shell'],
      ['oc exec -it a -- /bin/bash', 'interactive shell'],
      ['curl http://web', 'not an oc command'],
      ['cat /etc/motd\nhello', 'no translated command reads'],
    ]) {
      it(command.split('\n')[0], async () => {
        const { status, calls, untranslated, replayed, source } = await replay(`$ oc get a\n$ ${command}\n$ oc get b`);
        expect([status, calls, replayed, untranslated.map(({ line }) => line)]).to.deep.equal(['broken', [], 2, [2]]);
        expect(untranslated[0].reason).to.include(reason);
        for (const line of `$ ${command}`.split('\n')) expect(source).to.include(`// | ${line}\n`);
      });
    }

    it('a login, less its password', async () => {
      const { status, source } = await replay('$ oc login -u me -p hunter2 --token=sha256~abc');
      expect([status, /hunter2|sha256~/.test(source)]).to.deep.equal(['broken', false]);
    });
  });

  it('gives each step a name of its own, with no value in it', async () => {
    const create = 'oc create secret generic a --from-literal password=hunter2';
    const { steps, caughtBy } = await replay(text(`$ ${create}`, `$ ${create}`, '$ oc delete secret a'));
    expect(steps).to.deep.equal(['oc create secret generic a', 'oc create secret generic a (2)', 'oc delete secret a']);
    expect(caughtBy).to.equal(steps[1]);
  });

  it('stays text, whatever it holds', async () => {
    const marks = [
      '`',
      '${escaped()}',
      '$',
      '{',
      '}',
      "'",
      '"',
      '\\',
      '*/',
      '/',
      '//',
      '\u2028',
      '\u2029',
      '\u202e',
      '\t',
      ' ',
    ];
    const pieces = fc.constantFrom(...marks, 'escaped()', '\\u{', '[', '(', '\\1', '\u{1f600}', ' ns-1 ');
    const property = fc.asyncProperty(fc.array(pieces, { maxLength: 12 }), async (parts) => {
      const raw = `x${parts.join('')}x`;
      const meant = raw.replaceAll('ns-1', ownNamespace);
      const quoted = `'${raw.replaceAll("'", "'\\''")}'`;
      const transcript = text(
        raw,
        '$ oc create ns ns-1',
        `$ oc exec a -i ${quoted} -- tee <<'EOF'`,
        raw,
        'EOF',
        raw,
        `${raw} 10.0.0.1`,
      );
      const { status, calls, source } = await replay(transcript, `${meant}\n${meant} 10.0.0.2`);
      const { args, input } = calls[0];
      expect([status, args[3], input], source).to.deep.equal(['passed', meant, `${meant}\n`]);
      expect(source).not.to.match(/[\u2028\u2029\u202e]/);
      const marked = await replay(text(`$ oc get a | grep ${quoted}`, raw, '@ts-expect-error'));
      expect([marked.status, /\/\/ *@/.test(marked.source)]).to.deep.equal(['broken', false]);
    });
    await fc.assert(property, { numRuns: 60 });
  });

  for (const [transcript, cause] of [
    ['', 'no oc command'],
    ['It fails when I use oc on it.\n$ ls', 'no oc command'],
    ['$ oc get pods\0', 'not text'],
    ["\n$ oc get 'pods\n$ oc get 'nodes", 'command on line 2 does not end'],
    ['$ oc get pods \\', 'command on line 1 does not end'],
    ['$ oc create -f - <<EOF\nkind: Pod', 'heredoc on line 1 does not end; no line says EOF'],
  ]) {
    it(`is refused for ${JSON.stringify(transcript)}`, () => {
      expect(() => translate('TEAM-1', 'Tests', transcript)).to.throw(UsageError, cause);
    });
  }
});
