// Names and ids in allure-results/.
import type { Attachment, StepResult, TestResult } from 'allure-js-commons';
import type { CheckResult } from '../../core/scenario/result.ts';
import { md5, oneLine } from '../text.ts';

/** Tells our files from those of another suite that shares the folder. */
export const allureFileName = /^reverify-(spec-)?[0-9a-f]{32}-(result\.json|attachment\.\w{1,10})$/;

/** Starts the file name of an attachment that a spec made through Allure's own API. */
export const specFilePrefix = 'reverify-spec-';

const extensions = new Map([
  ['text/plain', 'txt'],
  ['application/json', 'json'],
  ['application/yaml', 'yaml'],
  ['image/svg+xml', 'svg'],
]);

export type AttachmentFiles = Map<string, string | Buffer>;

export function attach(files: AttachmentFiles, name: string, type: string, content: string): Attachment {
  const source = `reverify-${md5(`${name}\n${content}`)}-attachment.${extensions.get(type)}`;
  files.set(source, content);
  // Allure previews YAML only under this name.
  return { name: oneLine(name), type: type === 'application/yaml' ? 'text/yaml' : type, source };
}

/** Allure shows a file only where it is first used. So each use gets a file of its own, which is added to `own`. */
export function withOwnFiles<T extends TestResult>(result: T, shared: AttachmentFiles, own: AttachmentFiles): T {
  let uses = 0;
  const copy = (attachment: Attachment): Attachment => {
    const source = attachment.source.replace(/[0-9a-f]{32}/, (hash) => md5(`${result.uuid} ${uses++} ${hash}`));
    own.set(source, shared.get(attachment.source) ?? '');
    return { ...attachment, source };
  };
  const copyAll = <Parent extends TestResult | StepResult>(parent: Parent): Parent => ({
    ...parent,
    attachments: parent.attachments.map(copy),
    steps: parent.steps.map(copyAll),
  });
  return copyAll(result);
}

/** The same on every cluster and build. */
export function testCaseIdOf({ bug, title }: Pick<CheckResult, 'bug' | 'title'>): string {
  return md5(JSON.stringify([bug, title]));
}

/** The same on every build. */
export function historyIdOf(check: Pick<CheckResult, 'bug' | 'title' | 'cluster'>): string {
  return md5(JSON.stringify([check.bug, check.title, check.cluster]));
}

export function uuidOf(check: CheckResult): string {
  return `reverify-${md5(JSON.stringify([check.bug, check.title, check.cluster, check.startMs]))}`;
}
