// Runs the spec that a transcript becomes against a stand-in for the spec API, with no cluster.
import { expect } from 'chai';
import ts from 'typescript';
import { translate } from '../../cli/transcript/index.ts';

/** A string is stdout. */
export type Answer = string | { stdout?: string; stderr?: string; exitCode?: number };

export const ownNamespace = 'reverify-own';
export const workloadImage = 'mirror.test/tools@sha256:1';

class Inconclusive extends Error {}

function argumentsOf(literals: readonly string[], values: string[]): string[] {
  const queue = [...values];
  return literals
    .join('\0')
    .split(/\s+/)
    .map((word) => word.replaceAll('\0', () => queue.shift()!));
}

/** Each call of oc gets the next answer, and the last answer serves for any after it. */
export async function replay(transcript: string, ...answers: Answer[]) {
  const translation = translate('TEAM-1', 'Tests', transcript);
  const calls: { args: string[]; input?: string; within?: string }[] = [];
  const steps: string[] = [];
  let within: string | undefined;
  let declared: any;
  const call = (options, literals, values) => {
    const answer = answers[calls.length] ?? answers.at(-1) ?? '';
    calls.push({ args: argumentsOf(literals, values), input: options.input, within });
    const result = {
      stdout: '',
      stderr: '',
      exitCode: 0,
      ...(typeof answer === 'string' ? { stdout: answer } : answer),
    };
    if (result.exitCode !== 0 && options.reject !== false) throw new Inconclusive(result.stderr);
    return result;
  };
  const oc = (first, ...values) =>
    Array.isArray(first) ? call({}, first, values) : (literals, ...later) => call(first, literals, later);
  oc.namespace = () => ownNamespace;
  const api = {
    expect,
    Inconclusive,
    workloads: () => ({}),
    bug: (_id, _options, declare) => declare(),
    check: (_title, options, body) => (declared = { ...options, body }),
    step: (name, body) => (steps.push(name), body()),
    async eventually(body, options) {
      within = options.within;
      await body().catch(body);
      within = undefined;
    },
  };

  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2023 };
  const { outputText, diagnostics } = ts.transpileModule(translation.source, {
    compilerOptions,
    reportDiagnostics: true,
  });
  expect(diagnostics, translation.source).to.have.length(0);
  new Function('require', 'exports', outputText)(() => api, {});
  const error = await declared.body({ oc, workload: { image: workloadImage } }).catch((error) => error);
  if (error && error.name !== 'AssertionError' && !(error instanceof Inconclusive)) throw error;
  const status = error ? (error instanceof Inconclusive ? 'broken' : 'failed') : 'passed';
  const commands = calls.map(({ args }) => args.join(' '));
  return { ...translation, status, calls, commands, steps, caughtBy: declared.caughtBy };
}
