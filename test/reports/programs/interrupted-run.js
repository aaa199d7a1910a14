// Writes every report while the test keeps sending Ctrl-C to its process group.
import { once } from 'node:events';
import '../../../cli/load-typescript.js';

const { mergeRuns, openRunFolder } = await import('../../../reports/index.ts');
const { kubeletCheck, run } = await import('../samples.ts');

const folder = await openRunFolder('run');
process.on('SIGINT', () => {});
process.stdin.resume();
console.log('ready');
await once(process, 'SIGINT');

const result = run({ interruptedBy: 'SIGINT', checks: [kubeletCheck(3)] });
await folder.writeResults(result);
await Promise.all([folder.writePage({ ...result, restored: false }), folder.writePage(result)]);
await mergeRuns(['run'], { out: 'merged', required: [], history: 'history.json' });
console.log('done');
