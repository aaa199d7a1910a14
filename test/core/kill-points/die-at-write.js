// Loaded before reverify: kills the process with SIGKILL when its DIE_AT_WRITE-th write has been carried out.
// With DIE_AT_OBJECTS_ONLY, writes to the ledger do not count.
import { writeSync } from 'node:fs';
import { witnessWrites } from './writes.js';

let writes = 0;
witnessWrites({
  objectsOnly: !!process.env.DIE_AT_OBJECTS_ONLY,
  onWrite(what) {
    if (++writes !== Number(process.env.DIE_AT_WRITE)) return;
    writeSync(2, `died after ${what}\n`);
    process.kill(process.pid, 'SIGKILL');
  },
});
