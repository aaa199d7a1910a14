import { join } from 'shlex';
import { stringify } from 'yaml';
import { resourceOf, type Kind, type KubeObject, type Query } from '../kinds.ts';
import { selectorOf } from './batches.ts';
import { describePath, mergePatch, type Json } from './json.ts';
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

  patch(subject: Subject, patch: Json): string {
    return this.line(
      ['patch', resourceOf(subject), subject.name, '--type=merge', '-p', JSON.stringify(patch)],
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

  set(subject: Subject, path: string[], present: Json, value: Json): string {
    const object = [resourceOf(subject), subject.name];
    if (path[0] !== 'metadata') {
      return this.patch(subject, mergePatch(path, present, value));
    }
    const change =
      typeof value === 'string'
        ? [`${path[2]}=${value}`, ...(present === null ? [] : ['--overwrite'])]
        : [`${path[2]}-`];
    return this.line([path[1] === 'labels' ? 'label' : 'annotate', ...object, ...change], subject.namespace);
  }

  /** For doing an undo step by hand. */
  undo(step: UndoStep, runId: string): string {
    const { subject } = step;
    const edit = (advice: string): string =>
      `${this.line(['edit', resourceOf(subject), subject.name], subject.namespace)}  # ${advice}`;
    switch (step.action) {
      case 'delete':
        return this.deleteIfLabelled(subject, `${runLabel}=${runId}`);
      case 'sweep':
        return this.line(['delete', resourceOf(subject), '-l', selectorOf(step, runId)], subject.namespace);
      case 'revert':
        return this.set(subject, step.path, step.written.at(-1) ?? null, step.before);
      case 'withdraw':
        return edit(`take ${JSON.stringify(step.item)} out of ${JSON.stringify(step.path.join('.'))}`);
      case 'rewind':
        return step.edits
          .map(({ path, written, before }) =>
            path.every((key) => typeof key === 'string')
              ? this.set(subject, path, written, before)
              : edit(`set ${JSON.stringify(describePath(path))} to ${JSON.stringify(before)}`),
          )
          .join('\n');
    }
  }
}
