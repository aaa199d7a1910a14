// A worker thread: takes a GeneratorJob (see job.ts) and answers with Allure's one-file page.
// Plain JavaScript, because it also runs after a Ctrl-C and should start at once.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import os, { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';

// Allure asks for a home as it loads, which throws for a user id that has none, as in an OpenShift pod.
os.homedir = () => devNull;
syncBuiltinESMExports();
const { AllureReport } = await import('@allurereport/core');
const { default: AwesomePlugin } = await import('@allurereport/plugin-awesome');
const { BufferResultFile } = await import('@allurereport/reader-api');

const { name, files, environments, categories, history, options } = workerData;
for (const [id, environment] of Object.entries(environments)) {
  environment.matcher = ({ labels }) => labels.some((label) => label.name === '_environment' && label.value === id);
}

// Allure would walk the whole history once for each environment, which is quadratic in the number of clusters.
const resultsByEnvironment = new Map(
  history.map(({ uuid, testResults }) => {
    const parts = new Map();
    for (const result of Object.values(testResults)) {
      if (!parts.has(result.environment)) parts.set(result.environment, {});
      parts.get(result.environment)[result.historyId] = result;
    }
    return [uuid, parts];
  }),
);
const plugin = new AwesomePlugin(options);
const generate = plugin.done;
plugin.done = (context, store) => {
  store.allHistoryDataPointsByEnvironmentId = async (id) =>
    (await store.allHistoryDataPoints()).map((point) => ({
      ...point,
      testResults: resultsByEnvironment.get(point.uuid).get(environments[id]?.name ?? id) ?? {},
    }));
  return generate(context, store);
};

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
    plugins: [{ id: 'awesome', enabled: true, options, plugin }],
    reportFiles: {
      async addFile(path, content) {
        if (path === 'awesome/index.html') page = content;
        return path;
      },
    },
  });
  await report.start();
  for (const [file, content] of files) await report.readResult(new BufferResultFile(Buffer.from(content), file));
  await report.done();
} finally {
  if (tempDir) await rm(tempDir, { recursive: true, force: true });
}
parentPort.postMessage(page?.toString());
