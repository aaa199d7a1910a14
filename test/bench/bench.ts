// `npm run bench [-- NAME...]` prints each measure beside its target. A missed target is shown, and is no error.
import { overhead, reboots, scale, startUp } from './runs.ts';
import { fiveMinuteWait, thirtyRollouts } from './waits.ts';
import type { Row } from './witness.ts';

const all = { thirtyRollouts, fiveMinuteWait, reboots, overhead, scale, startUp };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(all);
const unknown = names.find((name) => !(name in all));
if (unknown) {
  console.error(`There is no benchmark ${unknown}. There are: ${Object.keys(all).join(', ')}.`);
  process.exit(2);
}

// The witness goes on trying to watch a lab that has stopped.
console.error = () => undefined;
const print = (rows: Row[]) =>
  rows.forEach(([measure, result, target, met]) =>
    console.log(`| ${measure} | ${result} | ${target} | ${met ? 'met' : 'MISSED'} |`),
  );

console.log('| Measure | Result | Target | |\n|---|---|---|---|');
// This one only counts requests and is idle, so it runs beside the others.
const counting = names.includes('fiveMinuteWait') ? fiveMinuteWait() : [];
for (const name of names) if (name !== 'fiveMinuteWait') print(await all[name]());
print(await counting);
process.exit(0);
