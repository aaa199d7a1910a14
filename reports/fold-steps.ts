import { noFindings, statuses, type StepResult } from '../core/scenario/result.ts';

/** A step that stands for the steps inside it. */
interface FoldedSteps extends StepResult {
  folded: true;
}

const longestUnfolded = 15;
const keptAtEachEnd = 3;

/** Shortens a long list, such as one step a node: of each status, the middle moves into one step. */
export function foldSteps(steps: StepResult[]): (StepResult | FoldedSteps)[] {
  let shown: (StepResult | FoldedSteps)[] = steps;
  for (const status of statuses) {
    const alike = steps.filter((step) => step.status === status);
    if (alike.length <= longestUnfolded) continue;
    const inside = alike.slice(keptAtEachEnd, -keptAtEachEnd);
    const startMs = Math.min(...inside.map((step) => step.startMs));
    const endMs = Math.max(...inside.map((step) => step.startMs + step.durationMs));
    const name = `${inside.length} more ${status} steps`;
    const fold = { ...noFindings(), steps: inside, name, status, startMs, durationMs: endMs - startMs, folded: true };
    shown = shown.flatMap((step) => (step === inside[0] ? [fold] : inside.includes(step) ? [] : [step]));
  }
  return shown;
}
