import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { commandsOf, parseSpec } from '../../../core/markdown/parse.ts';
import { Shell } from '../../../core/markdown/shell.ts';
import { Inconclusive } from '../../../core/scenario/outcomes.ts';
import { markdownSpecs } from '../../support/adding-a-bug.ts';
import { root, scratch } from '../../support/cli.ts';
import { inScope, rejection } from '../../support/scope.ts';

const answers = {
  table: `NAME    READY   STATUS    RESTARTS   AGE
web-b   1/1     Running   0          5m
web-a   0/1     Pending   10         41s
plain   1/1     Running   2          2d
`,
  json: `{"items":[{"metadata":{"name":"a","labels":{"a.b/c":"é"}},"spec":{"replicas":2},"status":{"conditions":[{"type":"Ready","status":"True"}]}},
{"metadata":{"name":"b"},"spec":{"replicas":0},"status":{"conditions":[]}}]}
`,
  conf: `kind: KubeletConfiguration
cpuManagerPolicy: static
reservedSystemCPUs: 0,2
systemReserved:
  cpu: 500m
I1218 19:08:19.452529    2302 server.go:679] Option --reserved-cpus is specified, it will overwrite the cpu setting
`,
  word: 'aMOpbGxv',
};

/** A shell whose oc prints the answer that its first argument names, or else `otherwise`. */
function withShell<T>(work: (shell: Shell, calls: any[]) => Promise<T>, otherwise = '') {
  const calls = [];
  const oc = (options) => async (_template, args: string[]) => {
    calls.push({ args, ...options });
    if (args[1] === 'away') throw new Inconclusive('oc had trouble with the API');
    if (args[0] === 'exec') return { stdout: '', stderr: 'bash: ps: command not found\n', exitCode: 127 };
    return { stdout: answers[args[1]] ?? otherwise, stderr: '', exitCode: 0 };
  };
  return inScope({}, async () => work(await Shell.open({ oc: oc as any, settle: async () => undefined }), calls));
}

async function inBash(script: string, otherwise = '') {
  const cwd = scratch();
  const oc = 'oc() { local name="ANSWER_$2"; [[ $2 =~ ^[a-z]+$ ]] || name=NONE; printf %s "${!name-$OTHERWISE}"; }';
  const env = Object.fromEntries(Object.entries(answers).map(([name, text]) => [`ANSWER_${name}`, text]));
  const { stdout, stderr, exitCode } = await execa('bash', ['-c', `${oc}; settle() { :; }; export -f oc\n${script}`], {
    cwd,
    env: { ...env, OTHERWISE: otherwise, LC_ALL: 'C.UTF-8' },
    stdin: 'ignore',
    stripFinalNewline: false,
    reject: false,
  });
  return { stdout, stderr, exitCode };
}

const inShell = (commands: string[], otherwise?: string) =>
  withShell(async (shell) => {
    const all = { stdout: '', stderr: '', exitCode: 0 };
    for (const command of commands) {
      const { stdout, stderr, exitCode } = await shell.run(command);
      Object.assign(all, { stdout: all.stdout + stdout, stderr: all.stderr + stderr, exitCode });
    }
    return all;
  }, otherwise);

describe("a Markdown spec's shell", () => {
  const sessions = String.raw`
    oc get table | grep plain
    oc get table | grep nothing
    oc get table | grep -c Running
    oc get table | grep -v NAME | wc -l
    oc get table | grep -iE 'pending|PLAIN'
    oc get table | grep 'web-a\|plain'
    oc get table | grep -o 'web-[a-z]*' | sort
    oc get table | grep -w web -m1
    oc get table | grep -q Pending && echo yes
    oc get conf | grep -A1 systemReserved:
    oc get conf | grep -B1 -e reservedSystemCPUs -e kind
    oc get conf | grep -- --reserved-cpus
    oc get table | awk 'NR > 1 { print $1, $3 }'
    oc get table | awk '/Running/ { sum += $4 } END { print sum }'
    oc get table | awk -F/ '{ print $2 }' | cut -c1-3
    oc get table | tail -n +2 | sort -k4 -n | head -1
    oc get table | tr -s ' ' | cut -d' ' -f3 | sort | uniq -c | tr -s ' '
    oc get table | sed -n '2,3s/web-\(.\)/\1/p'
    oc get table | sed -E '1d; s/ +/,/g'
    oc get table | tail -2 | awk '{print $1}' | xargs -I{} echo pod/{}
    oc get table | awk '{print $1}' | xargs -n1 echo -n
    oc get word | base64 -d
    oc get word | wc -c
    echo -n héllo | base64
    oc get json | jq -r '.items[].metadata.name'
    oc get json | jq '.items[0].metadata.labels'
    oc get json | jq -c '[.items[] | select(.spec.replicas > 0) | {name: .metadata.name}]'
    oc get json | jq -r '.items[].status.conditions[] | select(.type == "Ready") | "\(.type)=\(.status)"'
    oc get json | jq -e '.items | length == 3'
    oc get json | jq '.items[1].metadata.labels["a.b/c"] // "none"'
    oc get table | while read -r name rest; do echo "<$name>"; done
    for n in $(seq 1 3) {a,b}; do echo "n=$n"; done
    diff <(oc get table) <(oc get table) && echo same
    oc get table >/dev/null 2>&1; cat /dev/null; echo gone >&2
    oc get table | cat /dev/stdin | wc -l
    oc get table > pods ⏎ oc get conf >> pods ⏎ wc -l < pods
    A=$(oc get table | tail -1) ⏎ echo "$A" $A
    export A='x"$y' B=1; C=2 ⏎ bash -c 'echo $A $B $C.' ⏎ unset B ⏎ echo "$A $B $C"
    list=(a 'b c') ⏎ list+=(d) ⏎ printf '%s|' "${'$'}{list[@]}"
    twice() { echo "$1$1"; } ⏎ twice é
    mkdir d; cd d ⏎ echo a > f; cd .. ⏎ cat d/f
    oc get table | grep nothing ⏎ echo $?
    set -o pipefail ⏎ oc get table | grep nothing | cat
    N=2 ⏎ cat <<EOF > f${'\n'}a:${'\n'}  b: $N \$N${'\n'}EOF ⏎ cat f`;
  for (const session of sessions.split('\n    ').slice(1))
    it(`agrees with bash on ${JSON.stringify(session)}`, async () => {
      const commands = session.split(' ⏎ ');
      expect(await inShell(commands)).to.deep.equal(await inBash(commands.join('\n')));
    });

  it('agrees with bash on the pipelines of the built-in specs and of the manual', async () => {
    const builtIn = globSync('specs/**/*.spec.md', { cwd: root }).map((file) => readFileSync(join(root, file), 'utf8'));
    const commands = [...builtIn, ...markdownSpecs].flatMap((text) =>
      parseSpec(text, 'spec.md', { toRecord: true }).steps.flatMap(commandsOf),
    );
    let compared = 0;
    for (const { text, output } of commands) {
      const filters =
        /^oc [^|<]+\| (?!.*\b(oc|kubectl)\b)(.*)/s.exec(text)?.[2] ?? /^(grep .*) [\w.]+$/.exec(text)?.[1];
      for (const answer of filters ? [...Object.values(answers), `${output.join('\n')}\n`] : []) {
        const real = await inBash(`oc get | ${filters}`, answer);
        if (real.stderr) continue;
        expect(await inShell([`oc get | ${filters}`], answer), text).to.deep.equal(real);
        compared++;
      }
    }
    expect(compared).to.be.above(10);
  });

  const errors = {
    'nope | cat': 'There is no command nope',
    'P=nope; X=$($P 2>/dev/null) || true': 'There is no command nope',
    'echo a | xargs curl': 'There is no command curl',
    'echo { | jq .a 2>/dev/null | cat': 'jq reported an error',
    'echo a | grep -P "a(?=b)" | wc -l': 'grep reported an error',
    'oc get pods -w | head -1': 'A watch never ends',
    'cat missing | wc -l': 'cat reported an error',
    'wc -l < missing | cat': 'The shell reported an error: bash: missing',
    'oc logs away 2>&1 | grep -c error || true': 'oc had trouble with the API',
    'until oc logs away; do sleep 1; done': 'oc had trouble with the API',
  };
  for (const [command, message] of Object.entries(errors))
    it(`is broken by ${command}, and goes no further`, () =>
      withShell(async (shell, calls) => {
        const error = await rejection(shell.run(`${command}; oc delete all`));
        expect(error).to.be.instanceOf(Inconclusive).with.property('message').that.includes(message);
        if (!message.startsWith('The shell')) expect(calls.map(({ args }) => args[0])).to.not.include('delete');
        expect((await shell.run('echo next')).stdout).to.equal('next\n');
      }));

  it("takes what a pod's shell says for output", async () => {
    const expected = { stdout: '', stderr: 'bash: ps: command not found\n', exitCode: 127 };
    expect(await inShell(['oc exec a -- bash -c ps'])).to.deep.equal(expected);
  });

  it("gives oc the time of its own --timeout, beside a command's", () =>
    withShell(async (shell, calls) => {
      await shell.run('oc wait mcp/a --timeout=30m; oc wait mcp/a --timeout 0s');
      expect(calls.map(({ timeout }) => timeout)).to.deep.equal([40 * 60_000, undefined]);
    }));

  describe('stays in its folder', () => {
    it('with its files and variables, and the folder goes with the check', async () => {
      const outside = scratch();
      writeFileSync(join(outside, 'theirs'), 'theirs');
      const folder = await withShell(async (shell) => {
        for (const path of [`${outside}/theirs`, `../../../..${outside}/theirs`, '/proc/self/environ'])
          expect((await rejection(shell.run(`cat ${path}`))).message).to.include('No such file');
        await shell.run(`mkdir -p ${outside}; echo ours > ${outside}/ours; echo ours > ../../../..${outside}/theirs`);
        expect((await shell.run(`cat ${outside}/ours`)).stdout).to.equal('ours\n');
        const { stdout } = await shell.run(`env; echo '{}' | jq env; awk 'BEGIN { print ENVIRON["PATH"] }'`);
        expect(stdout).to.include('HOME=/check').and.not.include(process.env.PATH);
        for (const program of ['ln', 'tar', 'curl', 'ssh', 'python3', 'node'])
          expect((await rejection(shell.run(program))).message).to.include(`There is no command ${program}`);
        return shell.files.folder;
      });
      expect([readdirSync(outside), readFileSync(join(outside, 'theirs'), 'utf8')]).to.deep.equal([
        ['theirs'],
        'theirs',
      ]);
      expect(existsSync(folder)).to.equal(false);
    });

    const refused = String.raw`
      apply -f /etc/hostname
      apply -f=/etc/hostname
      apply -f/etc/hostname
      apply -Rf /etc
      apply --filename ../../x.yaml
      apply -f a.yaml,../../x.yaml
      apply -f '"/etc/hostname"'
      apply -f https://example.invalid/a.yaml
      apply -fhttps://example.invalid/a.yaml
      apply -k .
      create configmap a --from-file=key=/etc/hostname
      create configmap a --from-file /tmp
      create configmap a --from-env-file /etc/hostname
      patch cm a --patch-file /etc/hostname
      get cm -o go-template-file=/etc/hostname
      get cm -ojsonpath-file=/etc/hostname
      get cm -o go-template-file --template=/etc/hostname
      get cm --some-later-flag=/etc/hostname
      extract cm/a --to=../..
      cp /etc/hostname a:/tmp/x
      cp a:/tmp/x ../../x
      cp -- /etc/hostname a:/tmp/x
      adm inspect ns/a --dest-dir=/var/tmp/x
      observe pods -- ls
      --cache-dir get some-plugin
      apply --request-id -- -f /etc/hostname
      apply -f --raw=a,/etc/hostname
      some-plugin
      kustomize .
      image info example.invalid/a
      adm release info
      config set-credentials a --exec-command=ls
      proxy`;
    for (const command of refused.split('\n      ').slice(1))
      it(`and refuses oc ${command}`, () =>
        withShell(async (shell, calls) => {
          expect((await rejection(shell.run(`oc ${command}`))).message).to.include("the check's folder");
          expect(calls).to.deep.equal([]);
        }));

    const allowed = {
      'apply -f a.yaml -f ../b.yaml -f - -nfoo': '',
      'get --raw /healthz': '',
      'create cm a --from-file=a -o name': '',
      '-n a exec b -it -- ls /': '',
      'logs -f --tail=1 a': '',
      'debug node/a --as-root -- ls': '',
      'get cm -o jsonpath={..name},/a --template=/b': '',
      'annotate cm a --overwrite url=https://example.invalid/a': '',
      'create configmap a --from-literal=dir=/etc': '',
      'patch cm a -p {"path":"/a"} -l a=/b': '',
      'auth can-i get /metrics': '',
      'exec a -- cat /etc/hostname -f /b': '',
      'rsh a ls -k /etc': '',
      'set volume deploy/a --add -m /data --mount-path=/data': '',
      'cp a:/etc/hostname here': '',
      'apply -f /tmp/a.yaml': 'apply -f ../tmp/a.yaml',
      'extract cm/a --to=/tmp/out': 'extract cm/a --to=../tmp/out',
      'create configmap a --from-file=k=/check/../tmp/a.yaml': 'create configmap a --from-file=k=../tmp/a.yaml',
      'apply -f /dev/stdin': 'apply -f ../dev/stdin',
    };
    for (const [command, sent] of Object.entries(allowed))
      it(`but lets oc ${command} through`, () =>
        withShell(async (shell, calls) => {
          await shell.run(`touch /tmp/a.yaml; oc '${command.replaceAll(' ', "' '")}'`);
          expect(calls[0]).to.deep.include({ args: (sent || command).split(' '), cwd: `${shell.files.folder}/check` });
        }));
  });
});
