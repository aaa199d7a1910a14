import { z } from 'zod';
import type { Cluster } from '../cluster.ts';
import type { Settle } from './undo-step.ts';
export declare function defineSettle<Shape extends Record<string, z.ZodType<Settle['args'][string]>>>(name: string, shape: Shape, wait: (cluster: Cluster, args: z.output<z.ZodObject<Shape>>) => Promise<void>): (args: z.input<z.ZodObject<Shape>>) => Settle;
export declare function settled(cluster: Cluster, { name, args }: Settle): Promise<void>;
