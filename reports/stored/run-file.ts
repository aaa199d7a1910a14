// run.json: the whole run result, from which a merge rebuilds everything else.
import { runResultSchema, type RunResult } from '../../core/scenario/result.ts';
import { withNested } from '../run-facts.ts';
import { runOfVersion1 } from './run-version-1.ts';
import { maxFileBytes, readVersioned, signedJson } from './signed-json.ts';

const leftOut = '[left out of run.json, which would be too large to read; it is in allure-results]';

/** The largest attachments are left out of a file that could otherwise not be read again. */
export function runFile(run: RunResult, maxBytes = maxFileBytes): string {
  const whole = signedJson({ formatVersion: 2, ...run });
  let excessBytes = Buffer.byteLength(whole) - maxBytes;
  if (excessBytes <= 0) return whole;
  // Through JSON, so that a check and its attempts share no attachment.
  const copy = JSON.parse(whole) as RunResult;
  const attachments = copy.checks
    .flatMap((check) => [check, ...(check.attempts ?? [])])
    .flatMap(withNested)
    .flatMap((findings) => findings.attachments)
    .sort((a, b) => b.content.length - a.content.length);
  for (const attachment of attachments) {
    if (excessBytes <= 0 || attachment.content.length <= leftOut.length) break;
    excessBytes -= attachment.content.length - leftOut.length;
    attachment.content = leftOut;
  }
  return signedJson(copy);
}

export function readRunFile(path: string): RunResult {
  return readVersioned(path, { 1: runOfVersion1, 2: runResultSchema });
}
