import { mock } from 'node:test';
import { expect } from 'chai';
import { Command } from 'commander';
import { flags, single } from '../../cli/flags.ts';

function parse(option, values: string[]) {
  const stderr = mock.method(console, 'error', () => undefined);
  try {
    const command = new Command()
      .exitOverride()
      .configureOutput({ writeErr: () => undefined })
      .addOption(option);
    command.parse(
      values.flatMap((value) => [option.long, value]),
      { from: 'user' },
    );
    return {
      value: command.opts()[option.attributeName()],
      warnings: stderr.mock.calls.map((call) => call.arguments[0]),
    };
  } finally {
    stderr.mock.restore();
  }
}

describe('a flag given twice', () => {
  it('keeps both values, or warns that only the last is used', () => {
    for (const option of Object.values(flags).filter(({ required }) => required)) {
      const { value, warnings } = parse(option, option.argChoices ?? ['1', '2']);
      const warning = `warning: ${option.long} is given more than once, and only the last is used.`;
      expect(warnings, option.long).to.deep.equal(Array.isArray(value) ? [] : [warning]);
    }
  });

  it('uses the last value, warns once, and is quiet when nothing is lost', () => {
    const several = parse(single('--one <value>', ''), ['a', 'b', 'c']);
    expect([several.value, several.warnings.length]).to.deep.equal(['c', 1]);
    expect(parse(single('--one <value>', ''), ['a', 'a'])).to.deep.equal({ value: 'a', warnings: [] });
  });

  it('still has its values checked', () => {
    expect(() => parse(flags.era, ['current', 'ancient'])).to.throw(/Allowed choices are/);
  });
});
