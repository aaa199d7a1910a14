import { didYouMean } from '../settings/spelling.ts';
import { canonicalBugId, trackerLink } from '../scenario/bug-id.ts';
import type { Met, Needs } from '../cluster/need.ts';
import { UsageError } from '../scenario/outcomes.ts';
import type { BugInfo } from '../scenario/result.ts';
import { problemWithFixedIn } from './fixed-in.ts';

export interface BugOptions extends Omit<BugInfo, 'id'> {
  /**
   * The first OpenShift release with the fix, or a list with its backports, such as `['4.17', '4.16.9']`.
   * A cluster without the fix skips the bug, unless it is named or required.
   */
  fixedIn?: string | string[];
  /** A Kubernetes release that has the bug, such as `1.23.5`. `reverify prove` shows the checks failing on it. */
  brokenKubernetes?: string;
}

const besides = ['nothing', 'harmless', 'anything'] as const;

export interface CheckOptions<N extends Needs> {
  needs?: N;
  /**
   * What it does to the cluster, such as `reboots nodes`. Such a check runs only where disruption is allowed.
   * `false` promises that it disturbs nothing, and any write that would is then refused.
   */
  disrupts?: string | false;
  /** It does what cannot be undone. Such a check runs only on a disposable cluster, last and alone. */
  permanent?: boolean;
  /**
   * What may run meanwhile: `nothing`, `harmless` checks, or `anything` that its claims allow. By default `harmless`
   * for a check with `disrupts: false`, and otherwise `nothing`. One with mocha hooks always runs alone.
   */
  beside?: (typeof besides)[number];
  /** Runs only when settings ask for it, so its being skipped does not keep the bug from passing. */
  optIn?: boolean;
  /** The name of the step that fails when the bug is present. `reverify prove` holds the check to it. */
  caughtBy?: string;
}

export interface Check extends CheckOptions<Needs> {
  bug: Bug;
  title: string;
  /** The spec that declares it. */
  file?: string;
  /** Mocha runs its hooks in their turn, so it cannot start ahead of that. */
  hasHooks?: boolean;
  body: (met: Met<Needs>) => Promise<void>;
}

export interface Bug extends BugOptions {
  id: string;
  checks: Check[];
}

/** The little of mocha's interface that declaring needs. */
interface Bdd {
  describe: (title: string, declare: (this: unknown) => void) => unknown;
  it: (title: string, run: (this: TestContext) => Promise<void>) => { file?: string };
}

export interface TestContext {
  skip(): never;
}

const bugs: Bug[] = [];
const checksByTest = new WeakMap<object, Check>();
let runInMocha: (check: Check, context: TestContext) => Promise<void> = (check) =>
  Promise.reject(
    new Error(`No run has begun for ${check.bug.id}. Use \`reverify run\`, or \`mocha --require reverify/mocha\`.`),
  );
let beingDeclared: Bug | undefined;

function bdd(): Bdd {
  if (!('describe' in globalThis))
    throw new UsageError('A spec is a mocha suite: load it with `reverify` or `npx mocha`.');
  return globalThis;
}

/** A mocha suite. Hooks such as `before` may be declared inside it. */
export function bug(writtenId: string, options: BugOptions, declareChecks: () => void): void {
  const id = canonicalBugId(writtenId);
  if (bugs.some((other) => other.id === id)) throw new UsageError(`${id} is declared twice.`);
  refuseUnknown(id, options, ['title', 'component', 'link', 'fixedIn', 'brokenKubernetes']);
  if (!options.title || !options.component) throw new UsageError(`${id} needs a title and a component.`);
  const problem = options.fixedIn !== undefined && problemWithFixedIn(options.fixedIn);
  if (problem) throw new UsageError(`${id}: ${problem}`);
  if (options.brokenKubernetes !== undefined && !/^1\.\d+\.\d+$/.test(options.brokenKubernetes)) {
    throw new UsageError(`${id}: brokenKubernetes must be a whole Kubernetes version, such as '1.23.5'.`);
  }
  const declared: Bug = { link: trackerLink(id), ...options, id, checks: [] };
  beingDeclared = declared;
  try {
    bdd().describe(`${id} ${options.title}`, declareChecks);
  } finally {
    beingDeclared = undefined;
  }
  if (declared.checks.length === 0) throw new UsageError(`${id} has no check.`);
  bugs.push(declared);
}

/** A mocha test. The run, not mocha, keeps its deadline and cleans up after it. */
export function check<N extends Needs>(
  title: string,
  options: CheckOptions<N>,
  body: (met: Met<N>) => Promise<void>,
): void {
  if (!beingDeclared) throw new UsageError(`The check "${title}" is outside any bug().`);
  if (beingDeclared.checks.some((other) => other.title === title)) {
    throw new UsageError(`${beingDeclared.id} has two checks named "${title}".`);
  }
  refuseUnknown(`The check "${title}"`, options, ['needs', 'disrupts', 'permanent', 'beside', 'optIn', 'caughtBy']);
  if (options.beside !== undefined && !besides.includes(options.beside))
    throw new UsageError(`The check "${title}": beside must be one of ${besides.join(', ')}.`);
  if (options.permanent && options.disrupts === false)
    throw new UsageError(`The check "${title}" cannot say both permanent: true and disrupts: false.`);
  const declared: Check = { ...options, bug: beingDeclared, title, body: (met) => body(met as Met<N>) };
  const test = bdd().it(title, async function () {
    await runInMocha(declared, this);
  });
  declared.file = test.file;
  checksByTest.set(test, declared);
  beingDeclared.checks.push(declared);
}

export function besideOf({ beside, disrupts, permanent, hasHooks }: Check): NonNullable<Check['beside']> {
  if (permanent || hasHooks) return 'nothing';
  return beside ?? (disrupts === false ? 'harmless' : 'nothing');
}

/** Names a check in the ledger and in histories. */
export function ownerOf({ bug, title }: Check): string {
  return `${bug.id} ${title}`;
}

/** Undefined for a test that was declared with a plain `it`. */
export function checkOf(test: object): Check | undefined {
  return checksByTest.get(test);
}

/** Another mocha test for the same check. */
export function copyOfTest<Test extends { clone(): Test }>(test: Test): Test {
  const [copy, declared] = [test.clone(), checkOf(test)];
  if (declared) checksByTest.set(copy, declared);
  return copy;
}

/** Says what mocha's tests do when their turn comes. */
export function runChecksWith(runner: typeof runInMocha): void {
  runInMocha = runner;
}

/** Specs run without a type check, and a misspelt `disrupts` would get past --allow-disruption. */
function refuseUnknown<Options extends object>(
  owner: string,
  options: Options,
  known: (keyof Options & string)[],
): void {
  const unknown = Object.keys(options).find((key) => !known.some((option) => option === key));
  if (unknown) throw new UsageError(`${owner} has the unknown option ${unknown}.${didYouMean(unknown, known)}`);
}

export function declaredBugs(): Bug[] {
  return bugs.toSorted((one, other) => one.id.localeCompare(other.id, 'en', { numeric: true }));
}
