import type { Flags } from '../flags.ts';
import { loadSelection } from '../specs.ts';

export async function list(flags: Flags): Promise<number> {
  const { selection } = await loadSelection(flags);
  const bugs = [...new Set(selection.checks.map(({ bug }) => bug))]
    .sort((one, other) => one.id.localeCompare(other.id))
    .map(({ checks, ...bug }) => ({
      ...bug,
      checks: checks
        .filter((check) => !selection.leftOut?.includes(check))
        .map(({ title, disrupts, optIn = false }) => ({ title, disrupts: disrupts || undefined, optIn })),
    }));

  const lines = bugs.flatMap(({ id, title, component, checks }) => [
    `${id}  ${title} (${component})`,
    ...checks.map(
      ({ title: check, disrupts, optIn }) =>
        `    ${[check, disrupts && `[${disrupts}]`, optIn && '[opt-in]'].filter(Boolean).join(' ')}`,
    ),
  ]);
  console.log(flags.json ? JSON.stringify(bugs, undefined, 2) : lines.join('\n'));
  return 0;
}
