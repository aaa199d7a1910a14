#!/usr/bin/env node
import './load-typescript.js';

const { takeOverExit } = await import('./failure.ts');
const exit = takeOverExit();
const { main } = await import('./main.ts');
await exit(await main(process.argv));
