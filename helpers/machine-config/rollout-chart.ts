import { now, type Node, type View } from 'reverify';
import { chart, type TimelineChart } from 'reverify/domain';
import { phaseOf } from './pool-state.ts';

/** Charts each node's way through a rollout, until disposed. */
export function chartRollout(title: string, nodes: View<Node>, names: string[]): Disposable {
  const rows = new Map<string, TimelineChart['rows'][number]>(names.map((label) => [label, { label, spans: [] }]));
  const mark = (node: Node, atMs: number): void => {
    const spans = rows.get(node.metadata.name)?.spans;
    const last = spans?.at(-1);
    const phase = phaseOf(node);
    const state =
      phase === 'ready' && spans?.some((span) => span.state === 'rebooting' || span.state === 'cordoned')
        ? 'updated'
        : phase;
    if (last) last.endMs = atMs;
    if (last?.state !== state) spans?.push({ state, startMs: atMs, endMs: atMs });
  };
  const markAll = (atMs = now()): void => nodes.items.forEach((node) => mark(node, atMs));

  markAll();
  chart({ type: 'timeline', title, rows: [...rows.values()] });
  const listening = nodes.onChange(({ object, atMs }) => mark(object, atMs));
  return {
    [Symbol.dispose]: () => {
      listening[Symbol.dispose]();
      markAll();
    },
  };
}
