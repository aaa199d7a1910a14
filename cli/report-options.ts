// `report` and `run --lab` take no settings from their surroundings, except for how JUnit is written.
import { messageOf } from '../core/scenario/outcomes.ts';
import { forTerminal } from '../reports/console-progress.ts';
import { checkReportOptions, type ReportOptions } from '../reports/index.ts';
import { settingsFor } from './settings.ts';

async function junitSettings(): Promise<ReportOptions['junit']> {
  const { REVERIFY_CONFIG, REVERIFY_JUNIT_STYLE, REVERIFY_JUNIT_SUITE } = process.env;
  const variables = { REVERIFY_JUNIT_STYLE, REVERIFY_JUNIT_SUITE };
  const withoutFile = (await settingsFor({}, variables)).settings.junit;
  try {
    return (await settingsFor({}, { ...variables, REVERIFY_CONFIG })).settings.junit;
  } catch (error) {
    // The file may be meant for the jobs that ran the checks, and not exist where their results are merged.
    console.error(`warning: REVERIFY_CONFIG is not used. ${forTerminal(messageOf(error))}`);
    return withoutFile;
  }
}

/** Throws for bad usage, with nothing changed. */
export async function reportOptionsFor(out: string, history: string | undefined): Promise<ReportOptions> {
  const options = { history: history || undefined, junit: await junitSettings() };
  await checkReportOptions(out, options);
  return options;
}
