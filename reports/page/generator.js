// A process of its own: reads a GeneratorJob (see job.ts) on stdin and writes Allure's one-file page to stdout.
// Plain JavaScript, because it also runs after a Ctrl-C and should start at once.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { AllureReport } from '@allurereport/core';
import AwesomePlugin from '@allurereport/plugin-awesome';
import { BufferResultFile } from '@allurereport/reader-api';

const { name, files, environments, categories, history, options } = await json(process.stdin);
for (const [id, environment] of Object.entries(environments)) {
  environment.matcher = ({ labels }) => labels.some((label) => label.name === '_environment' && label.value === id);
}

let page;
// Allure takes history only from a file.
const tempDir = history.length > 0 ? await mkdtemp(join(tmpdir(), 'reverify-history-')) : undefined;
try {
  const historyPath = tempDir && join(tempDir, 'history.jsonl');
  if (historyPath) await writeFile(historyPath, history.map((point) => `${JSON.stringify(point)}\n`).join(''));
  const report = new AllureReport({
    name,
    environments,
    categories,
    // The page already shows these as parameters and links.
    hideLabels: ['parentSuite', 'bug', 'cluster', 'build'],
    historyPath,
    appendHistory: false,
    output: devNull,
    plugins: [{ id: 'awesome', enabled: true, options, plugin: new AwesomePlugin(options) }],
    reportFiles: {
      async addFile(path, content) {
        if (path === 'awesome/index.html') page = content;
        return path;
      },
    },
  });
  await report.start();
  for (const [file, base64] of files)
    await report.readResult(new BufferResultFile(Buffer.from(base64, 'base64'), file));
  await report.done();
} finally {
  if (tempDir) await rm(tempDir, { recursive: true, force: true });
}
if (!page) throw new Error('Allure produced no page');
process.stdout.write(page);
