// Findings as Allure steps.
import { Stage, type Status as AllureStatus, type StepResult as AllureStep } from 'allure-js-commons';
import type { CheckResult, Comparison, Status, StepResult } from '../../core/scenario/result.ts';
import { commandScript } from '../commands.ts';
import { foldSteps } from '../fold-steps.ts';
import { oneLine, printable } from '../text.ts';
import { attach, type AttachmentFiles } from './files.ts';

export function plainStep(name: string, status: Status): AllureStep {
  return {
    name: oneLine(name),
    status: status as AllureStatus,
    statusDetails: {},
    stage: Stage.FINISHED,
    steps: [],
    attachments: [],
    parameters: [],
  };
}

/** Allure shows a step without times as "unknown". */
function atEndOf(parent: StepResult | CheckResult, step: AllureStep): AllureStep {
  const endMs = Math.round(parent.startMs + parent.durationMs);
  return { ...step, start: endMs, stop: endMs };
}

function comparisonStep({ subject, expected, actual, holds, at }: Comparison): AllureStep {
  const parameters = Object.entries({ expected, actual, ...(at && { at }) }).map(([name, value]) => ({
    name,
    value: printable(value) || '(empty)',
  }));
  return { ...plainStep(subject, holds ? 'passed' : 'failed'), parameters };
}

function allureStep(step: StepResult, files: AttachmentFiles): AllureStep {
  const { steps, attachments } = allureFindings(step, files, !('folded' in step));
  const notes = step.notes.map((note) => atEndOf(step, plainStep(`Note: ${note}`, 'passed')));
  return {
    ...plainStep(step.name, step.status),
    parameters: step.at ? [{ name: 'at', value: printable(step.at) }] : [],
    start: Math.round(step.startMs),
    stop: Math.round(step.startMs + step.durationMs),
    steps: [...steps, ...notes],
    attachments,
  };
}

export function allureFindings(
  findings: StepResult | CheckResult,
  files: AttachmentFiles,
  fold = true,
): Pick<AllureStep, 'steps' | 'attachments'> {
  const { steps, comparisons, commands, attachments } = findings;
  // Allure also lists a check's attachments together, away from their steps.
  const commandsName = 'name' in findings ? `Commands: ${findings.name}` : 'Commands outside the steps';
  return {
    steps: [
      ...(fold ? foldSteps(steps) : steps).map((step) => allureStep(step, files)),
      ...comparisons.map((comparison) => atEndOf(findings, comparisonStep(comparison))),
    ],
    attachments: [
      ...(commands.length > 0 ? [attach(files, commandsName, 'text/plain', commandScript(commands))] : []),
      ...attachments.map(({ name, mediaType, content }) => attach(files, name, mediaType, content)),
    ],
  };
}
