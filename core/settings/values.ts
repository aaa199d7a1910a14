// The kinds of value that a setting can have.
import { z } from 'zod';
import { durationToMs } from './duration.ts';

export const text = z.union(
  [z.string().trim().min(1, 'must not be empty'), z.number().transform(String)],
  'must be text',
);
export const flag = z.union([z.boolean(), z.stringbool()], 'must be true or false');
export const texts = z.union([z.array(text), text.transform((one) => [one])], 'must be text or a list of texts');
export const count = z.union(
  [z.number(), z.string().trim().regex(/^\d+$/).transform(Number)],
  'must be a whole number',
);

export const duration = z
  .union([z.string(), z.number()], 'must be a duration such as 90s')
  .transform((written, context) => {
    try {
      return durationToMs(written);
    } catch (error) {
      context.addIssue((error as Error).message);
      return z.NEVER;
    }
  });

export const shard = z
  .string('must be written as 2/3')
  .trim()
  .regex(/^\d+\/\d+$/, 'must be written as 2/3')
  .transform((written) => {
    const [part = 0, of = 0] = written.split('/').map(Number);
    return { part, of };
  })
  .refine(({ part, of }) => part >= 1 && part <= of && of <= 1000, 'must be I/N, with I from 1 to N and N up to 1000');

/** Text that `compile` takes for a regular expression. White space counts in one, so it is not trimmed. */
export function pattern(compile: (written: string) => RegExp = RegExp): z.ZodString {
  return z
    .string('must be a regular expression, in quotes')
    .min(1, 'must not be empty')
    .superRefine((written, context) => {
      try {
        compile(written);
      } catch (error) {
        context.addIssue((error as Error).message);
      }
    });
}

/** As mocha reads its --grep: a pattern, or `/pattern/flags`. */
export function grepExpression(written: string): RegExp {
  const [, source = written, flags] = /^\/(.+)\/([a-z]*)$/.exec(written) ?? [];
  return new RegExp(source, flags);
}

export function deadline(byDefault: string, description: string): z.ZodPrefault<typeof duration> {
  return duration.prefault(byDefault).describe(description);
}
