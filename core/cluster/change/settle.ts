import { z } from 'zod';
import { Inconclusive } from '../../scenario/outcomes.ts';
import type { Cluster } from '../cluster.ts';
import type { Settle, UndoStep } from './undo-step.ts';

export interface SettleOptions {
  /** It also holds while the write is in force, so `cluster.settled()` waits for it too. */
  afterWrite?: boolean;
  /** The same, and cleanup puts it off until the check's other writes are undone. */
  last?: boolean;
}

/** `undone` is false while the write is in force. */
type Wait<Args> = (cluster: Cluster, args: Args, moment: { undone: boolean }) => Promise<void>;

const waits = new Map<string, SettleOptions & { wait: Wait<unknown> }>();

/**
 * Names a wait that ends an undo step, and returns the function that makes its ledger entry.
 * The name and arguments are stored, so they must keep working in later releases. The wait must also
 * hold when the change never happened, or when someone else has since changed the same thing.
 */
export function defineSettle<Shape extends Record<string, z.ZodType<Settle['args'][string]>>>(
  name: string,
  shape: Shape,
  wait: Wait<z.output<z.ZodObject<Shape>>>,
  options: SettleOptions = {},
): (args: z.input<z.ZodObject<Shape>>) => Settle {
  if (waits.has(name)) throw new Error(`The wait "${name}" is defined twice.`);
  waits.set(name, { ...options, wait: (cluster, args, moment) => wait(cluster, z.object(shape).parse(args), moment) });
  return (args) => ({ name, args: args as Settle['args'] });
}

export function waitsOf({ settle, settles = [] }: UndoStep): Settle[] {
  return settle ? [settle, ...settles] : settles;
}

export function isLast({ name }: Settle): boolean {
  return waits.get(name)?.last ?? false;
}

export async function settle(cluster: Cluster, { name, args }: Settle, undone: boolean): Promise<void> {
  const defined = waits.get(name);
  if (!defined)
    throw new Inconclusive(
      `This step ends with the wait "${name}", which is unknown here. Restore with the reverify, the specs and the domains that made it.`,
    );
  if (undone || defined.afterWrite || defined.last) await defined.wait(cluster, args, { undone });
}

/** Waits until what these steps' writes have disturbed is at rest. The last waits run side by side, and each once. */
export async function settleAll(cluster: Cluster, steps: UndoStep[]): Promise<void> {
  const all = [...new Map(steps.flatMap(waitsOf).map((wait) => [JSON.stringify(wait), wait])).values()];
  for (const wait of all) if (!isLast(wait)) await settle(cluster, wait, false);
  await Promise.all(all.filter(isLast).map((wait) => settle(cluster, wait, false)));
}
