// Loaded before reverify: kills the process with SIGKILL when its DIE_AT_WRITE-th write has been carried out.
// With DIE_AT_OBJECTS_ONLY, writes to the ledger do not count.
import childProcess from 'node:child_process';
import { writeSync } from 'node:fs';
import https from 'node:https';
import { syncBuiltinESMExports } from 'node:module';
let writes = 0;
const stepsByLedger = new Map();

function carriedOut(what) {
  if (++writes !== Number(process.env.DIE_AT_WRITE)) return;
  writeSync(2, `died after ${what}\n`);
  process.kill(process.pid, 'SIGKILL');
}

/** Renewing the lock, dry runs and asking about permissions change nothing that a restore could see. */
function changesNothing(path, payload) {
  const ledger = typeof payload === 'string' && JSON.parse(payload).data?.['ledger.json'];
  if (!ledger) return /\/selfsubjectaccessreviews$|dryRun=All/.test(path);
  if (process.env.DIE_AT_OBJECTS_ONLY) return true;
  const name = JSON.parse(payload).metadata.name;
  const steps = JSON.stringify({ ...JSON.parse(ledger), holder: undefined });
  const same = stepsByLedger.get(name) === steps;
  stepsByLedger.set(name, steps);
  return same;
}

const { request } = https;
https.request = (url, options, onResponse) => {
  let payload;
  const path = options.path ?? url.pathname + url.search;
  const sent = request(url, options, onResponse).prependListener('response', ({ statusCode }) => {
    if (options.method !== 'GET' && statusCode < 300 && !changesNothing(path, payload))
      carriedOut(`${options.method} ${path}`);
  });
  const end = sent.end.bind(sent);
  sent.end = (body) => end((payload = body));
  return sent;
};

// `oc debug` writes too: it has made its pod once it says so.
const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const child = spawn(program, args, options);
  if (args?.[0] === 'debug')
    child.stderr.on('data', (text) => String(text).includes('Starting pod') && carriedOut('oc debug'));
  return child;
};
syncBuiltinESMExports();
