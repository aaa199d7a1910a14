// Notes what will not run, or not mean the same, away from the reporter's machine and cluster.
import { confined } from '../../core/markdown/confinement.ts';
import { obstacleFinder, syntaxErrorIn } from '../../core/markdown/shell-syntax.ts';
import { generated, nodeName } from '../../core/markdown/varying.ts';
import { messageOf } from '../../core/scenario/outcomes.ts';
import type { Entry } from './read.ts';
import { scriptOf, type Call } from './script.ts';

/** Each is tried on oc's words, followed by its flags. */
const doubts: [RegExp, string][] = [
  [
    /^(\w+ (no|nodes?)[ /]|adm (taint \w+|(un)?cordon|drain|node-logs) )[a-z]/,
    "This is the reporter's node. Use $NODE, or $CANARY_NODE to change one.",
  ],
  [
    /^(version|get (no|nodes?|clusterversions?|co|mcp?|machine\w*) ;(?!.* -o=(?!wide)))/,
    "This shows the reporter's cluster. Ask for the field that matters, or remove it.",
  ],
  [/^edit /, 'There is no editor. Make the change with `oc patch`.'],
  [/^(port-forward|logs .* -f=)| (-w|--watch|--follow)=/, 'This never ends. Read once, in a block with `within=`.'],
  [
    /^(log(in|out)|config) | --(kubeconfig|context|server|token)=/,
    'A check has one cluster and one login. To be someone else, use --as.',
  ],
];
/** Kinds of which every cluster has objects that no paste needs to make. */
const ofTheCluster =
  /^(co|cluster\w+|mcp?|machineconfig(pool)?|ns|namespace|project|crd|scc|sc|apiservice|node|no)s?(\.|$)|\.(config|operator)\b/i;
const beforeTheFix =
  /actual results?|what happened|(before|without) (the |this )?(fix|patch|change|PR)\b|^\W*before\W*$/im;

function refusalOf({ words }: Call): string | undefined {
  try {
    confined(
      words.slice(0, words[0] === 'cp' ? 1 : 3).filter((word) => !word.includes('$')),
      '/',
      '/',
    );
  } catch (error) {
    return messageOf(error);
  }
}

/** `made` has the words of the commands and files that have made something. */
function unmade({ words: [verb = '', ...rest], flags }: Call, output: string[], made: Set<string>): string | undefined {
  const isKnown = (word: string): boolean => made.has(word.replace(/-\d$/, '')) || made.has(word) || /[$=]/.test(word);
  const source = / --from=(\S+\/\S+)/.exec(flags)?.[1];
  const target = source ?? rest.slice(/^(set|rollout)$/.test(verb) ? 1 : 0).join('/');
  const [kind = '', name = ''] = /^(exec|rsh|logs)$/.test(verb)
    ? ['pod', rest[0]?.split('/').at(-1)]
    : target.split('/');
  const [, namespace = verb === 'project' ? kind : ''] = / (?:-n|--namespace)=(\S+)/.exec(flags) ?? [];
  if (generated.test(name) && !isKnown(name))
    return `${name} is a generated name. Find it by a label, or through its owner.`;
  if (!/^(openshift|kube-|$)/.test(namespace) && !isKnown(namespace))
    return `The paste does not make the namespace ${namespace}. Use $NAMESPACE if it is only for this test.`;
  const isOurs =
    !namespace && !/ (-[Af]|--raw|--all-namespaces)=/.test(flags) && !ofTheCluster.test(kind) && name !== 'cluster';
  const needsIt =
    source ?? /^(get|describe|logs|exec|rsh|patch|label|annotate|scale|delete|wait|expose|set|rollout)$/.test(verb);
  if (
    isOurs &&
    needsIt &&
    !kind.includes('$') &&
    !output.join().includes(name ? `"${name}" not found` : 'No resources') &&
    (name ? !isKnown(name) : made.size === 0)
  )
    return `The paste does not make ${name || `any ${kind}`}, and a check starts in an empty namespace.`;
}

export function review(entries: Entry[]): void {
  const defined = new Set(['NAMESPACE', 'UNIQUE', 'IMAGE', 'NODE', 'CANARY_POOL', 'CANARY_NODE', 'RANDOM', 'PWD']);
  const made = new Set<string>();
  const obstacleTo = obstacleFinder();
  for (const { is, prompt, text, output, notes } of entries) {
    if (prompt === undefined && is !== 'file')
      notes.push('This text does not run. If it tells of a step or a result, write that as a command.');
    else if (/^[ \t]*(\.{3,}|…)$/m.test(is === 'file' ? output.join('\n') : text))
      notes.push('A part is cut out here. Fill it in.');
    const { calls, oc, uses, defines, writes } = scriptOf(is === 'command' ? text : '');
    if (prompt === undefined && beforeTheFix.test(text))
      notes.push('The output below may show the bug. A spec must show the fix.');
    if (
      is === 'file' ||
      writes.length > 0 ||
      oc.some(({ words }) => /^(create|apply|run|expose|new-\w+)$/.test(words[0] ?? ''))
    ) {
      const making = text.replace(/(-n|--namespace|--from)[ =]\S+|\bexpose \w+[ /]\S+/g, '');
      const shown = output.filter((line) => is === 'file' || / (created|exposed)$|^Now using/.test(line));
      for (const word of [making, ...shown].join(' ').split(/[^\w.-]+/)) made.add(word);
    }
    if (is !== 'command') continue;
    if (syntaxErrorIn(text)) notes.push('The shell cannot read this command. Has it a <placeholder>?');
    for (const call of oc) {
      const found = doubts
        .filter(([shape]) => shape.test(`${call.words.join(' ')} ;${call.flags}`))
        .map(([, note]) => note);
      notes.push(...(found.length > 0 ? found : [refusalOf(call) ?? unmade(call, output, made) ?? []].flat()));
    }
    for (const name of defines) defined.add(name);
    for (const name of uses) if (!defined.has(name)) notes.push(`The paste does not set $${name}.`);
    if (defines.includes('KUBECONFIG') || calls.some(({ program }) => program === 'cd' || program.includes('/')))
      notes.push("A check has none of the reporter's files.");
    if (
      calls.at(-1)?.program === 'yq' &&
      /^[[{]$/.test(output[0] ?? '') &&
      !/ -o ?=?j/.test(text.split('yq').at(-1) ?? '')
    )
      notes.push("The reporter's yq prints JSON. Add `-o json` to this one.");
    const obstacle = obstacleTo(text);
    if (obstacle) notes.push(obstacle);
    if (notes.length === 0 && nodeName.test(text)) notes.push("This names the reporter's node. Use $NODE.");
  }
}
