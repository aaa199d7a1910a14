import { InMemoryWriter } from 'allure-js-commons/sdk/reporter';
import AllureMochaReporter from 'allure-mocha';
import type Mocha from 'mocha';
import type { CheckResult } from '../../helpers/scenario/result.ts';
import { recordedAdditions, type Additions } from './additions.ts';

// The package's declarations describe its CommonJS build, where the class is a property of the default export.
const Reporter = AllureMochaReporter as unknown as typeof AllureMochaReporter.default;

/** Runs allure-mocha into memory, so that no uncorrected result reaches the disk. Returns a look-up by check. */
export function recordMocha(runner: Mocha.Runner): (check: CheckResult) => Additions | undefined {
  const writer = new InMemoryWriter();
  // A test plan would skip checks behind the verdict's back. The reporter reads it once, when it is made.
  const testPlan = process.env.ALLURE_TESTPLAN_PATH;
  delete process.env.ALLURE_TESTPLAN_PATH;
  try {
    new Reporter(runner, { reporterOptions: { writer } });
  } finally {
    if (testPlan !== undefined) process.env.ALLURE_TESTPLAN_PATH = testPlan;
  }

  const recorded: { suites: string[]; title: string; additions: Additions }[] = [];
  // The reporter throws on a test that was not declared in a file.
  runner.prependListener('test end', (test: Mocha.Test) => (test.file ??= 'spec'));
  runner.on('test end', (test) => {
    const result = writer.tests.splice(0).at(-1);
    if (!result) return;
    const additions = recordedAdditions(result, (source) => Buffer.from(writer.attachments[source] ?? ''));
    recorded.push({ suites: test.titlePath().slice(0, -1), title: test.title, additions });
  });
  return (check) =>
    recorded.findLast(
      ({ suites, title }) => title === check.title && suites.some((suite) => suite.startsWith(`${check.bug} `)),
    )?.additions;
}
