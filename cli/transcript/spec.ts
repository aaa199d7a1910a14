// Writes the steps out as the source of a spec.
import parseDuration from 'parse-duration';
import { linesOf, type Untranslated } from './actions.ts';
import { assertionsFor } from './assertions.ts';
import { argumentsLiteral, blockLiteral, quotation, stringLiteral } from './literals.ts';
import type { Replay, Step } from './steps.ts';
import { variablesIn, type Text, type Variable } from './text.ts';

const indented = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

export function specSource(id: string, component: string, steps: Step[]): string {
  const replays = steps.filter((step) => step.is === 'replay');
  const untranslated = steps.filter((step) => step.is === 'untranslated');
  const telling = replays.findLast(({ command }) => command.verb !== 'delete') ?? replays.at(-1);
  const writer = new StepWriter(telling ?? untranslated.at(-1));
  const body = steps.flatMap((step, at) => {
    const before = steps[at - 1];
    const continues = step.is === 'remark' && before?.is === 'remark' && !step.says && !before.says;
    return [...(continues ? [] : ['']), ...writer.linesFor(step)];
  });
  const { variables } = writer;
  const opening = [
    ...(untranslated.length > 0 && steps.find(({ is }) => is !== 'remark')?.is === 'replay' ? guard(untranslated) : []),
    ...(variables.has('namespace') ? ['const namespace = await oc.namespace();'] : []),
  ];
  const imports = Object.entries({
    bug: true,
    check: true,
    eventually: replays.some(({ afterSeconds }) => afterSeconds !== undefined),
    expect: replays.length > 0,
    Inconclusive: untranslated.length > 0,
    step: true,
  }).flatMap(([name, isUsed]) => (isUsed ? name : []));
  const usesImage = variables.has('image');
  const given = replays.length === 0 ? '' : usesImage ? '{ oc, workload: { image } }' : '{ oc }';

  return [
    `import { ${imports.join(', ')} } from 'reverify';`,
    ...(usesImage ? ["import { workloads } from 'reverify/node';"] : []),
    '',
    "const title = 'What holds once the bug is fixed';",
    '',
    ...writer.manifests.flatMap((manifest) => [manifest, '']),
    `bug('${id}', { title, component: ${stringLiteral(component)} }, () => {`,
    '  // The step that fails when the bug is present. This is a guess: the last of the transcript.',
    `  const caughtBy = ${stringLiteral(writer.caughtBy)};`,
    ...(usesImage ? ['  const needs = { workload: workloads() };'] : []),
    '',
    `  check('comes out as in the report', { ${usesImage ? 'needs, ' : ''}caughtBy }, async (${given}) => {`,
    ...indented(indented(opening.length > 0 ? [...opening, ...body] : body.slice(1))),
    '  });',
    '});',
    '',
  ].join('\n');
}

/** Half a replay could change the cluster for nothing, or blame it for what the missing half would have done. */
function guard(untranslated: Untranslated[]): string[] {
  const lines = untranslated.map(({ sources }) => sources[0].line).join(', ');
  return [
    '// TODO: remove this step once no other is marked.',
    ...throwingStep(
      "'TODO: finish the translation'",
      [],
      `Not translated from the transcript: ${untranslated.length > 1 ? 'lines' : 'line'} ${lines}.`,
    ),
  ];
}

function throwingStep(name: string, comments: string[], reason: string): string[] {
  const thrown = `throw new Inconclusive(${stringLiteral(reason)});`;
  return [`await step(${name}, () => {`, ...indented([...comments, thrown]), '});'];
}

function withoutCredentials(line: string): string {
  const flags = /\blogin\b/.test(line) ? /(\s(?:--token|--password|-p)[= ]?)\S+/g : /(\s--token[= ])\S+/g;
  return line.replace(flags, '$1***');
}

class StepWriter {
  readonly manifests: string[] = [];
  readonly variables = new Set<Variable>();
  caughtBy = '';
  private readonly taken = new Map<string, number>();
  private readonly declared = new Map<string, string>();

  constructor(private readonly telling?: Step) {}

  linesFor(step: Step): string[] {
    if (step.is === 'remark') return [...(step.says ? [`// ${step.says}`] : []), ...quotation(step.quoted)];
    if (step.is === 'replay') {
      return [
        `await step(${this.nameOf(step, summaryOf(step))}, async () => {`,
        ...indented([...premisesOf(step), ...this.bodyOf(step)]),
        '});',
      ];
    }
    const { line } = step.sources[0];
    const comments = quotation(step.sources.flatMap(linesOf).map(withoutCredentials));
    const name = this.nameOf(step, `TODO: line ${line} of the transcript`);
    return throwingStep(name, comments, `Line ${line} is not translated: ${step.reason}.`);
  }

  /** 1 the first time that it is asked about a name, and so on. */
  private turnOf(name: string): number {
    this.taken.set(name, (this.taken.get(name) ?? 0) + 1);
    return this.taken.get(name) ?? 1;
  }

  private nameOf(step: Step, summary: string): string {
    const turn = this.turnOf(summary);
    const name = turn > 1 ? `${summary} (${turn})` : summary;
    if (step !== this.telling) return stringLiteral(name);
    this.caughtBy = name;
    return 'caughtBy';
  }

  private bodyOf(replay: Replay): string[] {
    const { command, words, exitCode, afterSeconds } = replay;
    if (afterSeconds === undefined) return this.attempt(replay, words);
    const within = `${Math.ceil(Math.max(30, 2 * afterSeconds))}s`;
    const repeated = (lines: string[]): string[] => [
      'await eventually(',
      ...indented(['async () => {', ...indented(lines), '},', `{ within: '${within}' },`]),
      ');',
    ];
    const canRehearse = /^(create|apply|run|patch|label|annotate|scale|delete)$/.test(command.verb);
    if (exitCode === 0 || !canRehearse || command.has('--raw', '--dry-run', '--force')) {
      return repeated(this.attempt(replay, words));
    }
    const dryRun = words.toSpliced(words.length - command.remote.length - Number(command.words.includes('--')), 0, [
      '--dry-run=server',
    ]);
    return [
      '// Tried too early, the write would get through, so dry runs wait for the refusal.',
      ...repeated(this.attempt({ ...replay, stdout: undefined }, dryRun)),
      ...this.attempt(replay, words),
    ];
  }

  private attempt(replay: Replay, words: Text[]): string[] {
    const { input, stdout, stderr, somewhere } = replay;
    const assertions = assertionsFor(replay);
    for (const variable of variablesIn([...words, input ?? []].flat())) this.variables.add(variable);
    for (const variable of variablesIn([...(stdout ?? []), ...stderr, ...somewhere].flat()))
      this.variables.add(variable);
    const fields = stdout || somewhere.length > 0 ? 'exitCode, stdout, stderr' : 'exitCode, stderr';
    const manifest = input ? [`input: ${this.manifest(input, replay.kinds)}`] : [];
    const options = [...manifest, 'reject: false', ...timeoutOf(replay)].join(', ');
    return [`const { ${fields} } = await oc({ ${options} })${argumentsLiteral(words)};`, ...assertions];
  }

  /** Declares the input above the bug, once, and gives the expression for it. */
  private manifest(input: Text, [kind]: string[]): string {
    const literal = blockLiteral(input);
    const known = this.declared.get(literal);
    if (known) return known;
    const stem = kind
      ? `${kind.replace(/^[A-Z]+?(?=[A-Z][a-z]|$)|^[A-Z]/, (start) => start.toLowerCase())}Manifest`
      : 'input';
    const turn = this.turnOf(stem);
    const name = turn > 1 ? `${stem}${turn}` : stem;
    const variables = variablesIn(input);
    const parameters = variables.map((variable) => `${variable}: string`).join(', ');
    this.manifests.push(`const ${name} = ${parameters && `(${parameters}): string => `}${literal};`);
    const expression = parameters ? `${name}(${variables.join(', ')})` : name;
    this.declared.set(literal, expression);
    return expression;
  }
}

/** So that a command's own time-out ends it, and not the deadline that every command has. */
function timeoutOf({ command }: Replay): string[] {
  const minutes = parseDuration(command.values('--timeout').at(-1) ?? '', 'm') ?? 0;
  return minutes > 5 ? [`timeout: '${Math.ceil(minutes) + 1}m'`] : [];
}

function premisesOf({ command: { node }, exitCode }: Replay): string[] {
  if (!node || exitCode !== 0) return [];
  const lookUp = argumentsLiteral([['get'], [`node/${node}`]]);
  return ["// The reporter's node. On a cluster without it, this makes the check broken.", `await oc${lookUp};`];
}

/** Flags and values are left out: they are long, and may be secret. */
function summaryOf({ command, words, kinds }: Replay): string {
  const named = command.positionals.map((word) => {
    const text = words[command.words.indexOf(word)] ?? [];
    return text
      .map((part) => (typeof part === 'string' ? part : 'NAMESPACE'))
      .join('')
      .replace(/=.*/s, '');
  });
  const summary = ['oc', ...named, [...new Set(kinds)].join(', ')].join(' ').replace(/\s+/g, ' ').trim();
  return summary.length > 80 ? `${[...summary].slice(0, 77).join('')}...` : summary;
}
