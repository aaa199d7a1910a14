import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { componentSlug } from '../../core/run/selection.ts';
import { canonicalBugId } from '../../core/scenario/bug-id.ts';
import { UsageError, withDetails } from '../../core/scenario/outcomes.ts';
import { expandHome } from '../../core/settings/load.ts';
import { readTextFile } from '../../core/settings/text-file.ts';
import { loadBugs } from '../specs.ts';
import { translate, type Translation } from '../transcript/index.ts';
import { stringLiteral } from '../transcript/literals.ts';

export async function newSpec(writtenId: string, writtenComponent: string, from?: string): Promise<number> {
  const id = canonicalBugId(writtenId);
  const folder = componentSlug(writtenComponent);
  if (!folder) throw new UsageError(`--component: "${writtenComponent}" is not a name.`);
  const bugs = await loadBugs();
  const file = join('specs', folder, `${id.toLowerCase()}.spec.ts`);
  if (existsSync(file)) throw new UsageError(`${file} exists already.`);
  if (bugs.some((bug) => bug.id === id)) throw new UsageError(`${id} has a spec already.`);

  const component = bugs.find((bug) => componentSlug(bug.component) === folder)?.component ?? writtenComponent.trim();
  const translation = from === undefined ? undefined : translateFile(id, component, from);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, translation?.source ?? skeleton(id, component), { flag: 'wx' });
  console.log(`Wrote ${file}. ${stripVTControlCharacters(stateOf(translation))}`);
  console.log(`Run it with: reverify run --spec ${file}`);
  return 0;
}

function translateFile(id: string, component: string, path: string): Translation {
  const transcript = readTextFile(expandHome(path), 'transcript', 1);
  try {
    return translate(id, component, transcript);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`Cannot use the transcript ${path}: ${error.message}`) : error;
  }
}

function stateOf(translation?: Translation): string {
  if (!translation) return 'It reports broken until it is filled in; docs/adding-a-bug.md shows how.';
  const { replayed, untranslated } = translation;
  const replays = `It replays ${replayed} ${replayed === 1 ? 'command' : 'commands'}`;
  if (untranslated.length === 0) return `${replays}; read it before you run it.`;
  return withDetails(
    `${replays}, and reports broken until the steps marked TODO are written:`,
    untranslated.map(({ line, reason }) => `Line ${line}: ${reason}.`),
  );
}

function skeleton(id: string, component: string): string {
  return `import { bug, check, Inconclusive, step } from 'reverify';

const title = 'What holds once the bug is fixed';

bug('${id}', { title, component: ${stringLiteral(component)} }, () => {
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
