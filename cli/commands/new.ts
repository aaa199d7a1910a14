import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { componentSlug } from '../../helpers/run/selection.ts';
import { canonicalBugId } from '../../helpers/scenario/bug-id.ts';
import { UsageError } from '../../helpers/scenario/outcomes.ts';
import { loadBugs } from '../specs.ts';

export async function newSpec(writtenId: string, writtenComponent: string): Promise<number> {
  const id = canonicalBugId(writtenId);
  const folder = componentSlug(writtenComponent);
  if (!folder) throw new UsageError(`--component: "${writtenComponent}" is not a name.`);
  const bugs = await loadBugs();
  const file = join('specs', folder, `${id.toLowerCase()}.spec.ts`);
  if (existsSync(file)) throw new UsageError(`${file} exists already.`);
  if (bugs.some((bug) => bug.id === id)) throw new UsageError(`${id} has a spec already.`);

  const component = bugs.find((bug) => componentSlug(bug.component) === folder)?.component ?? writtenComponent.trim();
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, skeleton(id, component), { flag: 'wx' });
  console.log(`Wrote ${file}. It reports broken until it is filled in; docs/adding-a-bug.md shows how.`);
  console.log(`Run it with: reverify run --spec ${file}`);
  return 0;
}

function skeleton(id: string, component: string): string {
  return `import { bug, check, Inconclusive, step } from 'reverify';

const title = 'What holds once the bug is fixed';

bug('${id}', { title, component: '${JSON.stringify(component).slice(1, -1).replaceAll("'", "\\'")}' }, () => {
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
