import { join } from 'shlex';
import { stringify } from 'yaml';
import { nameOf, resourceOf, type Kind, type KubeObject, type Query } from '../kinds.ts';
import { selectorOf } from './batches.ts';
import { describePath, mergePatch, pointerTo, valueAt, withValueAt, type Json, type Path } from './json.ts';
import { runLabel, type Subject, type UndoStep } from './undo-step.ts';

/** Spells API calls as the oc commands that a person would type for them. */
export class OcCommands {
  /** `program` is shell text: `oc`, with whatever picks the cluster. */
  constructor(private readonly program = 'oc') {}

  line(args: string[], namespace?: string): string {
    return `${this.program} ${join([...args, ...(namespace ? ['-n', namespace] : [])])}`;
  }

  get(kind: Kind, { name, namespace, labels, fields }: Query): string {
    const selection = [
      ...(name ? [name] : []),
      ...(labels ? ['-l', labels] : []),
      ...(fields ? ['--field-selector', fields] : []),
    ];
    const everywhere = !namespace && kind.kind === 'Pod' ? ['--all-namespaces'] : [];
    return this.line(['get', resourceOf(kind), ...selection, ...everywhere], namespace);
  }

  create(object: KubeObject): string {
    return `${this.line(['create', '-f', '-'])} <<'EOF'\n${stringify(object, { version: '1.1' })}EOF`;
  }

  delete(subject: Subject): string {
    return this.line(['delete', resourceOf(subject), subject.name], subject.namespace);
  }

  private patch(subject: Subject, patch: Json): string {
    const type = Array.isArray(patch) ? '--type=json' : '--type=merge';
    return this.line(
      ['patch', resourceOf(subject), subject.name, type, '-p', JSON.stringify(patch)],
      subject.namespace,
    );
  }

  /** Deletes the object only while it has this label. */
  deleteIfLabelled(subject: Subject, label: string): string {
    return this.line(
      ['delete', resourceOf(subject), '-l', label, '--field-selector', `metadata.name=${subject.name}`],
      subject.namespace,
    );
  }

  /** It shows the new value alone, and nothing else of a list that it lies in. */
  set(subject: Subject, object: unknown, path: Path, value: Json): string {
    const present = valueAt(object, path);
    if (!isThroughMaps(path, object)) {
      const [op, pointer] = [present === null ? 'add' : 'replace', pointerTo(object, path)];
      return this.patch(subject, [value === null ? { op: 'remove', path: pointer } : { op, path: pointer, value }]);
    }
    const [top, map, key] = path;
    if (top !== 'metadata' || key === undefined) return this.patch(subject, mergePatch(path, present, value));
    const change =
      typeof value === 'string' ? [`${key}=${value}`, ...(present === null ? [] : ['--overwrite'])] : [`${key}-`];
    return this.line(
      [map === 'labels' ? 'label' : 'annotate', resourceOf(subject), subject.name, ...change],
      subject.namespace,
    );
  }

  /** For doing an undo step by hand. */
  undo(step: UndoStep, runId: string): string[] {
    const { subject } = step;
    switch (step.action) {
      case 'delete':
        return [this.deleteIfLabelled(subject, `${runLabel}=${runId}`)];
      case 'sweep':
        return [this.line(['delete', resourceOf(subject), '-l', selectorOf(step, runId)], subject.namespace)];
      case 'wait':
        return [];
      case 'edit':
        if (step.keptIn) return [`# The former values are in the Secret ${step.keptIn}, beside the ledger.`];
        return step.edits.map(({ path, written, before }) => {
          const [field, where] = [JSON.stringify(describePath(path)), `${resourceOf(subject)} ${nameOf(subject)}`];
          if (isThroughMaps(path) && mayBeShown(path, before))
            return this.set(subject, withValueAt({}, path, written), path, before);
          if (Array.isArray(path.at(-1))) return `# In ${where}, take ${JSON.stringify(written)} out of ${field}.`;
          const former = mayBeShown(path, before)
            ? JSON.stringify(before)
            : `its value in step ${step.id} of the ledger`;
          return `# In ${where}, set ${field} to ${former}.`;
        });
    }
  }
}

/** Someone's former value may be a password, whatever its field is called. */
export function mayBeShown(path: Path, value: Json): boolean {
  return (
    value === null || ['number', 'boolean'].includes(typeof value) || (path[0] === 'metadata' && path[1] === 'labels')
  );
}

function isThroughMaps(path: Path, object?: unknown): path is string[] {
  return path.every((key, depth) => typeof key === 'string' && !Array.isArray(valueAt(object, path.slice(0, depth))));
}
