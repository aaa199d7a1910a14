// What a step read through the API, as the command that shows it and that command's output.
import { stringify } from 'yaml';
import { recordRead } from '../../scenario/findings.ts';
import { listSome } from '../../scenario/outcomes.ts';
import { redact } from '../../scenario/redact.ts';
import type { KubeObject } from '../kinds.ts';
import { withoutSecrets } from './evidence.ts';

const linesPerField = 25;

/** Each field is cut apart, so that a long spec does not push the status out. */
function shortYaml(object: KubeObject): string {
  const fields = Object.entries(object).filter(([name]) => !['apiVersion', 'kind', 'metadata'].includes(name));
  const { name, deletionTimestamp } = object.metadata;
  return [['metadata', { name, deletionTimestamp }] as const, ...fields]
    .flatMap(([field, value]) => {
      const yaml = redact(stringify({ [field]: value as unknown }, withoutSecrets));
      const lines = yaml.trimEnd().split('\n');
      return lines.length > linesPerField ? [...lines.slice(0, linesPerField), '  …'] : lines;
    })
    .join('\n');
}

/** `command` is the `oc get` for these objects. Several are shown by name. */
export function recordObjects(command: string, objects: KubeObject[]): void {
  const [first, second] = objects;
  if (first && !second) recordRead(command, () => ({ text: `${command} -o yaml`, output: shortYaml(first) }));
  else recordRead(command, () => ({ output: listSome(objects.map(({ metadata }) => metadata.name)) || '(none)' }));
}
