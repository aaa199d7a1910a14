import type { Operator, Part } from '../extension.ts';

interface Vacancies {
  /** Each with the name of its operator. */
  parts: [string, Part][];
  /** Takes the lab's own values out of reverify.yaml. */
  settings: object;
}

/** What the lab does for the real operators that will take the place of the models left out. */
export function externalOperatorsOf(operators: Map<string, Operator>, without: string[]): Vacancies {
  const leftOut = [...operators].filter(([name]) => without.includes(name));
  const deadlines = leftOut.flatMap(([, { external }]) => external?.deadlines ?? []);
  return {
    parts: leftOut.flatMap(
      ([name, { external }]) => external?.parts?.map((part): [string, Part] => [name, part]) ?? [],
    ),
    settings: { deadlines: Object.fromEntries(deadlines.map((name) => [name, undefined])) },
  };
}
