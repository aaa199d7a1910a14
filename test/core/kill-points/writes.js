// Sees every write that this process makes to a cluster, at the moment when it has been carried out.
import childProcess from 'node:child_process';
import https from 'node:https';
import { syncBuiltinESMExports } from 'node:module';

let witness;

/** From now on, tells only this witness: `onWrite(what)`, and `onAgent(agent)` for whatever connects to a cluster. */
export function witnessWrites({ objectsOnly, onWrite, onAgent }) {
  witness = { objectsOnly, onWrite, onAgent, stepsByLedger: new Map() };
}

/** Renewing the lock, dry runs and asking about permissions change nothing that a restore could see. */
function changesNothing({ objectsOnly, stepsByLedger }, path, payload) {
  const ledger = payload.includes('"ledger.json"') && JSON.parse(payload).data?.['ledger.json'];
  if (!ledger) return /\/selfsubjectaccessreviews$|dryRun=All/.test(path);
  if (objectsOnly) return true;
  const name = JSON.parse(payload).metadata.name;
  const steps = JSON.stringify({ ...JSON.parse(ledger), holder: undefined });
  const same = stepsByLedger.get(name) === steps;
  stepsByLedger.set(name, steps);
  return same;
}

const { request } = https;
https.request = (url, options, onResponse) => {
  let payload = '';
  const told = witness;
  told.onAgent?.(options.agent);
  const path = options.path ?? url.pathname + url.search;
  const sent = request(url, options, onResponse).prependListener('response', ({ statusCode }) => {
    if (options.method !== 'GET' && statusCode < 300 && !changesNothing(told, path, payload))
      told.onWrite(`${options.method} ${path}`);
  });
  const end = sent.end.bind(sent);
  sent.end = (body) => ((payload = String(body ?? '')), end(body));
  return sent;
};

// `oc debug` writes too: it has made its pod once it says so.
const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const told = witness;
  const child = spawn(program, args, options);
  if (args?.[0] === 'debug')
    child.stderr.on('data', (text) => String(text).includes('Starting pod') && told.onWrite('oc debug'));
  return child;
};
syncBuiltinESMExports();
