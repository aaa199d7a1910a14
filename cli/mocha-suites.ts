// Fits mocha's tree of suites to a selection.
import type Mocha from 'mocha';
import { checkOf, copyOfTest, type Check } from '../core/run/catalog.ts';
import { roundsOf } from '../core/run/rounds.ts';
import type { Selection } from '../core/run/selection.ts';

export function testsIn(suite: Mocha.Suite): Mocha.Test[] {
  return [...suite.tests, ...suite.suites.flatMap(testsIn)];
}

export function checksIn(suite: Mocha.Suite): Check[] {
  return [...new Set(testsIn(suite).flatMap((test) => checkOf(test) ?? []))];
}

/** Drops the checks that are not selected, and orders the rest. A bug's checks stay together, for its hooks. */
export function arrange(suite: Mocha.Suite, selection: Selection): void {
  const places = new Map(selection.checks.map((check, index) => [check, index]));
  // Mocha runs `beforeEach` and `afterEach` once for each test, and every round needs them.
  const withRounds = (test: Mocha.Test): Mocha.Test[] => {
    const check = checkOf(test);
    const length = check?.hasHooks ? roundsOf(check, selection) - 1 : 0;
    return [test, ...Array.from({ length }, () => copyOfTest(test))];
  };
  const placeOf = (test: Mocha.Test): number | undefined => {
    const check = checkOf(test);
    return check ? places.get(check) : -1;
  };
  const lastPlaceIn = (inner: Mocha.Suite): number => Math.max(...testsIn(inner).map((test) => placeOf(test) ?? -1));
  const fit = (outer: Mocha.Suite): void => {
    outer.tests = outer.tests.filter((test) => placeOf(test) !== undefined).flatMap(withRounds);
    outer.tests.sort((one, other) => (placeOf(one) ?? 0) - (placeOf(other) ?? 0));
    outer.suites.forEach(fit);
    outer.suites = outer.suites.filter((inner) => testsIn(inner).length > 0);
    outer.suites.sort((one, other) => lastPlaceIn(one) - lastPlaceIn(other));
  };
  fit(suite);
  // The run keeps the deadlines, since a test that mocha times out goes on running.
  for (const test of testsIn(suite)) {
    if (!checkOf(test)) continue;
    test.timeout(0);
    test.retries(0);
  }
}

/** Mocha runs hooks in their turn, so a check that has any cannot start ahead of its own. */
export function keepHookedChecksAlone(suite: Mocha.Suite, isHooked = false): void {
  const hooks = suite as Mocha.Suite & { getHooks(name: string): unknown[] };
  const hasHooks =
    isHooked || ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'].some((name) => hooks.getHooks(name).length > 0);
  for (const check of suite.tests.flatMap((test) => checkOf(test) ?? [])) check.hasHooks = hasHooks;
  for (const inner of suite.suites) keepHookedChecksAlone(inner, hasHooks);
}
