#!/usr/bin/env node
import './load-typescript.js';

const { main } = await import('./main.ts');
const exitCode = await main(process.argv);
// A stopped check may have left timers behind, so do not wait for the event loop, only for the output.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
);
process.exit(exitCode);
