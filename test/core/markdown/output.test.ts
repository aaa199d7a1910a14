import { expect } from 'chai';
import fc from 'fast-check';
import { diffOf, linesOf, outputMatches } from '../../../core/markdown/output.ts';

const lines = (text: string) => (text ? text.split('|') : []);

describe("a Markdown spec's expected output", () => {
  const cases: [expected: string, printed: string, matches: boolean][] = [
    ['', '', true],
    ['', 'a', false],
    ['a', '', false],
    ['a', 'a|a', false],
    ['a', 'ab', false],
    ['a  b||c', ' a\tb |c', true],
    ['a b', 'ab', false],
    ['a[..]', 'a', true],
    ['a [..] b', 'a b', true],
    ['a [..] b', 'a x y b', true],
    ['a[..]a', 'a', false],
    ['[..]a', 'a b', false],
    ['[..]', 'a|b', false],
    ['[..]', '', false],
    ['a.* (b)', 'aa b', false],
    ['...', '', true],
    ['...|a', 'a|b', false],
    ['a|...', 'b|a', false],
    ['a|...|a', 'a', false],
    ['...|a|b|...', 'a|x|a|b|y', true],
    ['...|a|b|...', 'a|x|b', false],
    ['...|a|...|b|...', 'b|a', false],
  ];
  for (const [expected, printed, matches] of cases)
    it(`"${expected}" ${matches ? 'matches' : 'does not match'} "${printed}"`, () => {
      expect(outputMatches(lines(expected), lines(printed))).to.equal(matches);
    });

  it('means what the same regular expression does, and every mismatch shows in the diff', () => {
    const some = (...words: string[]) => fc.array(fc.constantFrom(...words), { maxLength: 6 });
    fc.assert(
      fc.property(
        some('a', 'b', 'a[..]', '[..]b[..]a', '...'),
        some('a', 'b', 'ab', 'ba', 'aba'),
        (expected, printed) => {
          const source = expected.map((line) => (line === '...' ? '(.*\n)*' : `${line.replaceAll('[..]', '.*')}\n`));
          const matches = new RegExp(`^${source.join('')}$`).test(printed.map((line) => `${line}\n`).join(''));
          expect(outputMatches(expected, printed)).to.equal(matches);
          if (!matches) expect(diffOf(expected, printed).join('\n')).to.match(/^[-+]/m);
        },
      ),
      { numRuns: 3000 },
    );
  });

  it('has standard error last, and warnings only if it shows one', () => {
    const result = { stdout: 'out', stderr: 'Warning: old\nerror: no\n' };
    expect(linesOf(result, ['out'])).to.deep.equal(['out', 'error: no']);
    expect(linesOf(result, ['Warning: [..]'])).to.deep.equal(['out', 'Warning: old', 'error: no']);
  });

  it('is shown beside the most similar of many lines', () => {
    const printed = Array.from({ length: 50_000 }, (_, at) => `line ${at} of a log`).with(30_000, 'maxPods: 250');
    expect(diffOf(['...', 'maxPods: 233', '...'], printed)).to.deep.equal([
      '  ...',
      '- maxPods: 233',
      '+ maxPods: 250',
      '  ...',
    ]);
  });

  it('shows what was printed where nothing is similar', () => {
    expect(diffOf(['...', 'maxPods: 233', '...'], ['error: no'])).to.include('+ error: no');
  });
});
