import { z } from 'zod';
import { defineSettle, done, Inconclusive, nodes, pending, waitFor, type Node } from 'reverify';
import { hasTaint, unschedulableTaint } from 'reverify/node';
import { generations } from './kinds.ts';

/** After a NodeMaintenance has gone: its marks are off the node. */
export const nodeOutOfMaintenance = defineSettle(
  'node-out-of-maintenance',
  { node: z.string(), apiVersion: z.string() },
  async (cluster, { node: name, apiVersion }) => {
    const generation = generations.find(({ kind }) => kind.apiVersion === apiVersion);
    if (!generation) throw new Error(`${apiVersion} is not an API of the Node Maintenance Operator.`);
    const { kind, drainTaint } = generation;
    using node = await cluster.view(nodes, { name });
    using others = (await cluster.serves(kind)) ? await cluster.view(kind) : undefined;
    const isTakenOver = (): boolean => others?.items.some(({ spec }) => spec.nodeName === name) ?? false;
    const markOn = (seen: Node | undefined): string | undefined =>
      [drainTaint, ...(seen?.spec?.unschedulable ? [] : [unschedulableTaint])].find((key) => hasTaint(seen, key));

    await waitFor({
      who: `node ${name}`,
      to: 'come out of maintenance',
      deadline: 'controller',
      blame: 'cluster',
      over: others ? [node, others] : [node],
      until: () => {
        const mark = markOn(node.get(name));
        return mark && !isTakenOver() ? pending(`it still has the taint ${mark}`) : done();
      },
    });
    // The operator uncordons before it lets the object go, so waiting would not lift this one.
    if (node.get(name)?.spec?.unschedulable && !isTakenOver()) {
      throw new Inconclusive(
        `Node ${name} is cordoned although this run's maintenance is over, by a faulty operator or by someone else. It is left so; to lift that: oc adm uncordon ${name}`,
      );
    }
  },
);
