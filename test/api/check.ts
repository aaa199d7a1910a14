// `npm run check:api`: nothing released is lost or narrowed, and nothing is exported without a line in the manual.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  compile,
  compilerErrors,
  currentEntries,
  losses,
  releasedEntries,
  releasedFolder,
  releasedSpecs,
  root,
  undocumented,
} from './entries.ts';

/** Differences that are meant, word for word as they are reported. */
const accepted = [
  // The deprecated `cluster.ledger` shows the run's undo steps, of which there are two more kinds, one in a later format.
  'Ledger.steps.action may now be "rewind".',
  'Ledger.steps.action may now be "sweep".',
  'StoredLedger.content.steps.action may now be "rewind".',
  'StoredLedger.content.steps.action may now be "sweep".',
  'StoredLedger.content.formatVersion may now be 2.',
];

const [released, current] = [releasedEntries(), currentEntries()];
const program = compile([...Object.values(released), ...Object.values(current), ...releasedSpecs()]);
const lost = losses(program, released, current);
const findings = Object.entries({
  'Lost or narrowed since the release': lost.filter((fault) => !accepted.includes(fault)),
  'Accepted in test/api/check.ts, but no longer so': accepted.filter((fault) => !lost.includes(fault)),
  'The released specs or declarations no longer compile': compilerErrors(program, releasedFolder),
  "Not named in their entry's section of docs/api.md": undocumented(
    program,
    current,
    readFileSync(join(root, 'docs/api.md'), 'utf8'),
  ),
}).filter(([, faults]) => faults.length > 0);

for (const [heading, faults] of findings) console.error([`${heading}:`, ...faults].join('\n  '));
if (findings.length > 0) process.exitCode = 1;
else console.log('The released API is whole, and docs/api.md names every export.');
