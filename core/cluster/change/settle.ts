import { z } from 'zod';
import { Inconclusive } from '../../scenario/outcomes.ts';
import type { Cluster } from '../cluster.ts';
import type { Settle } from './undo-step.ts';

const waits = new Map<string, (cluster: Cluster, args: unknown) => Promise<void>>();

/**
 * Names a wait that ends an undo step, and returns the function that makes its ledger entry.
 * The name and arguments are stored, so they must keep working in later releases. The wait must also
 * hold when the change never happened, or when someone else has since changed the same thing.
 */
export function defineSettle<Shape extends Record<string, z.ZodType<Settle['args'][string]>>>(
  name: string,
  shape: Shape,
  wait: (cluster: Cluster, args: z.output<z.ZodObject<Shape>>) => Promise<void>,
): (args: z.input<z.ZodObject<Shape>>) => Settle {
  if (waits.has(name)) throw new Error(`The wait "${name}" is defined twice.`);
  waits.set(name, (cluster, args) => wait(cluster, z.object(shape).parse(args)));
  return (args) => ({ name, args: args as Settle['args'] });
}

export function settled(cluster: Cluster, { name, args }: Settle): Promise<void> {
  const wait = waits.get(name);
  if (!wait)
    throw new Inconclusive(
      `This step ends with the wait "${name}", which is unknown here. Restore with the reverify and the specs that made it.`,
    );
  return wait(cluster, args);
}
