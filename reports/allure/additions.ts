// What a spec added to its result through allure-js-commons. The run result has no place for it, so it is carried
// from allure-mocha's result into the corrected one, and from there into a merge.
import { isUtf8 } from 'node:buffer';
import { extname, join } from 'node:path';
import { Stage, Status, type Attachment, type StepResult, type TestResult } from 'allure-js-commons';
import { z } from 'zod';
import { redact, redactAll } from '../../core/scenario/redact.ts';
import type { CheckResult } from '../../core/scenario/result.ts';
import { readStored } from '../stored/signed-json.ts';
import { md5 } from '../text.ts';
import { allureFileName, specFilePrefix, uuidOf, type AttachmentFiles } from './files.ts';

export interface Additions extends Pick<
  TestResult,
  'labels' | 'links' | 'parameters' | 'attachments' | 'steps' | 'description'
> {
  files: AttachmentFiles;
}

export const noAdditions: Additions = {
  labels: [],
  links: [],
  parameters: [],
  attachments: [],
  steps: [],
  files: new Map(),
};

const text = z.string();
const attachment = z.object({ name: text, type: text.optional(), source: text });
const value = z.coerce.string();
const parameter = z.object({ name: text, value, mode: z.enum(['hidden', 'masked', 'default']).optional() });
// The step that Allure wraps around an attachment lacks fields that its type promises.
const step: z.ZodType<StepResult> = z.object({
  name: text.optional(),
  status: z.enum(Status).optional(),
  statusDetails: z.object({ message: text.optional() }).default({}),
  stage: z.enum(Stage).default(Stage.FINISHED),
  start: z.number().optional(),
  stop: z.number().optional(),
  parameters: parameter.array().default([]),
  attachments: attachment.array().default([]),
  steps: z.lazy(() => step.array()).default([]),
});
const resultSchema = z.object({
  description: text.optional(),
  labels: z.object({ name: text, value }).array(),
  links: z.object({ url: text, name: text.optional(), type: text.optional() }).array(),
  parameters: parameter.array(),
  attachments: attachment.array(),
  steps: step.array(),
});

function takeAdditions(result: Omit<Additions, 'files'>, read: (source: string) => Buffer): Additions {
  const files: AttachmentFiles = new Map();
  const adopt = (original: Attachment): Attachment => {
    const content = read(original.source);
    const extension = /^\.\w{1,10}$/.exec(extname(original.source))?.[0] ?? '.bin';
    const source = `${specFilePrefix}${md5(original.name + md5(content))}-attachment${extension}`;
    files.set(source, content);
    return { ...original, source };
  };
  const adoptAll = (parent: StepResult): StepResult => ({
    ...parent,
    attachments: parent.attachments.map(adopt),
    steps: parent.steps.map(adoptAll),
  });
  const { labels, links, parameters, description } = result;
  const attachments = result.attachments.map(adopt);
  return { labels, links, parameters, description, attachments, steps: result.steps.map(adoptAll), files };
}

function redactText(content: Buffer): Buffer {
  return isUtf8(content) ? Buffer.from(redact(content.toString())) : content;
}

/** Never throws, since an error in a listener stops mocha for good. A malformed result says so instead. */
export function recordedAdditions(result: TestResult, read: (source: string) => Buffer): Additions {
  const parsed = resultSchema.safeParse(result);
  if (parsed.success) return takeAdditions(redactAll(parsed.data), (source) => redactText(read(source)));
  const description = `What the spec added through Allure is malformed: ${z.prettifyError(parsed.error)}`;
  return { ...noAdditions, description };
}

/** Undefined when the stored result is missing or damaged: run.json alone is enough for a report. */
export function readAdditions(allureDir: string, check: CheckResult): Additions | undefined {
  const read = (name: string): Buffer => {
    if (!allureFileName.test(name)) throw new Error(`${name} is not a file of reverify`);
    return readStored(join(allureDir, name));
  };
  try {
    const stored = resultSchema.parse(JSON.parse(read(`${uuidOf(check)}-result.json`).toString()));
    const attachments = stored.attachments.filter(({ source }) => source.startsWith(specFilePrefix));
    // Only the step that holds those which the spec made has no time.
    const steps = stored.steps.find(({ start }) => start === undefined)?.steps ?? [];
    return takeAdditions({ ...stored, attachments, steps }, read);
  } catch {
    return undefined;
  }
}
