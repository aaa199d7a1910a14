import { draftFrom } from '../../../cli/draft/index.ts';
import { commandsOf, parseSpec } from '../../../core/markdown/parse.ts';

/** The draft of these lines, as the runner reads it. `shown` has each command, its output and its exit status. */
export function drafted(...lines: string[]) {
  const draft = draftFrom(lines.join('\n'), 'TEAM-1', 'Tests');
  const spec = parseSpec(draft.text);
  const commands = spec.steps.flatMap(commandsOf);
  const shown = commands.flatMap(({ text, output, exitCode }) => [
    ...`$ ${text}`.split('\n'),
    ...output,
    ...(exitCode ? [`[${exitCode}]`] : []),
  ]);
  return { ...draft, spec, commands, shown, isDraft: spec.frontMatter.draft === true };
}

export const session = [
  ['oc create quota limits --hard=pods=1', 'resourcequota/limits created'],
  [`oc patch quota limits -p '{"spec":{"hard":{"pods":"7"}}}'`, 'resourcequota/limits patched'],
  [`oc get quota limits -o jsonpath='{.spec.hard.pods}{"\\n"}'`, '7'],
];

export const typedAt = (prompt: string) => session.flatMap(([command, output]) => [prompt + command, output]);
export const plain = typedAt('$ ');
