import { nameOf, type Condition, type KubeObject } from '../kinds.ts';

interface Status {
  lastError?: unknown;
  errorMessage?: unknown;
  message?: unknown;
  conditions?: Condition[];
}

const badWhenTrue = /Degraded|Fail|Error|Pressure|Unavailable|Unreachable|Invalid|Stalled|DisruptionTarget/;
const goodWhenTrue = /Ready|Available|Succe|Synced|Valid|Scheduled|Accepted|Reconciled|Healthy/;

/** What an object's status says is wrong, in the places and words that operators commonly use. */
export function complaintsAbout(object: KubeObject): { message: string; sentence: string }[] {
  const { lastError, errorMessage, message, conditions } = (object as { status?: Status | null }).status ?? {};
  const troubled = (Array.isArray(conditions) ? conditions : []).filter(({ type, status }) =>
    badWhenTrue.test(type) ? status === 'True' : goodWhenTrue.test(type) && status !== 'True',
  );
  const said: [string, unknown][] = [
    ...Object.entries({ lastError, errorMessage, message }),
    ...troubled.slice(-3).map(({ type, status, message: text }): [string, unknown] => [`${type}=${status}`, text]),
  ];
  return said.flatMap(([where, text]) =>
    typeof text === 'string' && text !== ''
      ? [{ message: text, sentence: `${object.kind} ${nameOf(object.metadata)} says in ${where}: ${text}` }]
      : [],
  );
}
