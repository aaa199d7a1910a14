// Opens a folder, writes a result there, and ends when its standard input does.
import '../../../cli/load-typescript.js';

const { written, run } = await import('../samples.ts');
await written(process.argv[2], run({ finished: false }));
console.log('open');
process.stdin.resume();
