import type { RuntimeMessage } from 'allure-js-commons/sdk';
import { InMemoryWriter } from 'allure-js-commons/sdk/reporter';
import { getGlobalTestRuntime, MessageTestRuntime, setGlobalTestRuntime } from 'allure-js-commons/sdk/runtime';
import AllureMochaReporter from 'allure-mocha';
import type Mocha from 'mocha';
import { checkOf, ownerOf } from '../../core/run/catalog.ts';
import type { CheckResult } from '../../core/scenario/result.ts';
import { places, type Scope } from '../../core/scenario/scope.ts';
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
  keepMessagesForTheirChecks(runner);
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

/** The reporter gives a spec's Allure calls to the test that mocha is at, which need not be the check that makes them. */
function keepMessagesForTheirChecks(runner: Mocha.Runner): void {
  const reporter = getGlobalTestRuntime() as MessageTestRuntime;
  const kept = new Map<string, { scope: Scope; messages: RuntimeMessage[] }>();
  class ByCheck extends MessageTestRuntime {
    override sendMessageSync(message: RuntimeMessage): void {
      const scope = places.getStore()?.scope;
      if (!scope?.writer) return reporter.sendMessageSync?.(message);
      const { check } = scope.writer;
      // Of a check that had to start again, the last attempt counts.
      if (kept.get(check)?.scope !== scope && !scope.signal.aborted) kept.set(check, { scope, messages: [] });
      if (kept.get(check)?.scope === scope) kept.get(check)?.messages.push(message);
    }

    sendMessage(message: RuntimeMessage): Promise<void> {
      return Promise.resolve(this.sendMessageSync(message));
    }
  }
  setGlobalTestRuntime(new ByCheck());
  runner.prependListener('test end', (test: Mocha.Test) => {
    const check = checkOf(test);
    for (const message of (check && kept.get(ownerOf(check))?.messages) ?? []) reporter.sendMessageSync?.(message);
  });
}
