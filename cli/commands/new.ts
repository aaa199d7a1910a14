import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { limitMiB } from '../../core/markdown/load.ts';
import { componentSlug } from '../../core/run/selection.ts';
import { canonicalBugId } from '../../core/scenario/bug-id.ts';
import { UsageError } from '../../core/scenario/outcomes.ts';
import { expandHome } from '../../core/settings/load.ts';
import { readTextFile } from '../../core/settings/text-file.ts';
import { draftFrom, type Draft } from '../draft/index.ts';
import { loadBugs } from '../specs.ts';

export async function newSpec(writtenId: string, writtenComponent: string, from?: string): Promise<number> {
  const id = canonicalBugId(writtenId);
  const folder = componentSlug(writtenComponent);
  if (!folder) throw new UsageError(`--component: "${writtenComponent}" is not a name.`);
  const bugs = await loadBugs();
  const stem = join('specs', folder, `${id.toLowerCase()}.spec`);
  const taken = [`${stem}.md`, `${stem}.ts`].find((path) => lstatSync(path, { throwIfNoEntry: false }));
  if (taken) throw new UsageError(`${taken} exists already.`);
  if (bugs.some((bug) => bug.id === id)) throw new UsageError(`${id} has a spec already.`);

  const component = bugs.find((bug) => componentSlug(bug.component) === folder)?.component ?? writtenComponent.trim();
  const draft = from === undefined ? undefined : draftFromFile(from, id, component);
  const file = `${stem}.${draft ? 'md' : 'ts'}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, draft?.text ?? skeleton(id, component), { flag: 'wx' });
  console.log(`Wrote ${file}. ${stateOf(draft)}`);
  console.log(`Run it with: reverify run --spec ${file}`);
  return 0;
}

function draftFromFile(path: string, id: string, component: string): Draft {
  const paste = readTextFile(expandHome(path), 'transcript', limitMiB);
  try {
    const draft = draftFrom(paste, id, component);
    if (Buffer.byteLength(draft.text) <= limitMiB * 1024 * 1024) return draft;
    throw new UsageError(`its spec would be larger than ${limitMiB} MiB. Paste only the verification.`);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`Cannot use the transcript ${path}: ${error.message}`) : error;
  }
}

function stateOf(draft?: Draft): string {
  if (!draft) return 'It reports broken until it is filled in; docs/adding-a-bug.md shows how.';
  const { command, output, file, prose } = draft.counts;
  const counts = `Lines of the transcript: ${command} command, ${output} output, ${file} file, ${prose} prose.`;
  if (draft.notes.length === 0) return `${counts}\nGive it a title, and check that its Verify step shows the fix.`;
  return [
    counts,
    'It reports broken until you have dealt with each TODO and removed "draft: true":',
    ...draft.notes.map((note) => `  ${note}`),
  ].join('\n');
}

function skeleton(id: string, component: string): string {
  return `import { bug, check, Inconclusive, step } from 'reverify';

const title = 'What holds once the bug is fixed';

bug('${id}', { title, component: ${JSON.stringify(component)} }, () => {
  // The step that fails when the bug is present.
  const caughtBy = 'The fix holds';

  check('what this check shows', { needs: {}, caughtBy }, async () => {
    await step(caughtBy, () => {
      throw new Inconclusive('The spec of ${id} is not filled in yet.');
    });
  });
});
`;
}
