#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { isBuilt } from './build.js';

// Only for speed: modules load twice as fast before there is a hook.
const command = new URL(`../dist/cli/commands/${encodeURIComponent(process.argv[2])}.js`, import.meta.url);
if (existsSync(command) && isBuilt()) await import(command);
await import('./load-typescript.js');

const { takeOverExit } = await import('./failure.ts');
const exit = takeOverExit();
const { main } = await import('./main.ts');
await exit(await main(process.argv));
