import type { TimelineChart } from '../../core/scenario/result.ts';
import { formatDuration } from '../../core/settings/duration.ts';
import { oneLine } from '../text.ts';
import { charPx, element, emptyChart, label, legend, marginPx, svgDocument, TimeAxis, tooltip } from './svg.ts';

const nodeStates = new Map([
  ['ready', '#c5ced8'],
  ['cordoned', '#e69f00'],
  ['rebooting', '#0072b2'],
  ['updated', '#5cc4a0'],
  ['degraded', '#c4231b'],
]);
const otherColours = ['#cc79a7', '#56b4e9', '#6f4fb3', '#8c6d31', '#d8cf3a', '#37474f'];
const longestLabel = 44;
/** A tall chart repeats its axis, so that one is always in sight. */
const rowsBetweenAxes = 50;
const axisPx = 22;

/** Node names differ at either end. */
function shortenMiddle(text: string): string {
  const chars = [...oneLine(text)];
  if (chars.length > longestLabel) chars.splice(longestLabel / 2, chars.length - longestLabel + 1, '…');
  return chars.join('');
}

/** When the row left its first state. Sorted by it, a rollout reads as a staircase. */
function firstChangeMs(row: TimelineChart['rows'][number]): number {
  return row.spans.find(({ state }) => state !== 'ready')?.startMs ?? Number.MAX_SAFE_INTEGER;
}

export function timelineSvg(chart: TimelineChart): string {
  const spans = chart.rows.flatMap((row) => row.spans);
  if (spans.length === 0) return emptyChart(chart.title);
  const seen = new Set(spans.map(({ state }) => state));
  const others = [...seen].filter((state) => !nodeStates.has(state));
  const colourOf = (state: string): string =>
    nodeStates.get(state) ?? otherColours[others.indexOf(state) % otherColours.length] ?? 'gray';
  const states = [...nodeStates.keys(), ...others].filter((state) => seen.has(state));
  const key = legend(states.map((name) => ({ name, colour: colourOf(name) })));

  const rows = chart.rows.toSorted((a, b) => firstChangeMs(a) - firstChangeMs(b));
  const [rowPx, gapPx, fontPx] = rows.length > 25 ? [13, 2, 10] : [26, 8, 12];
  const labelChars = rows.reduce((longest, row) => Math.max(longest, shortenMiddle(row.label).length), 4);
  const leftPx = marginPx + (labelChars * charPx * fontPx) / 12 + 8;
  const axis = new TimeAxis(
    spans.flatMap(({ startMs, endMs }) => [startMs, endMs]),
    leftPx,
  );

  const parts = [key.markup];
  let y = key.bottomPx;
  for (let first = 0; first < rows.length; first += rowsBetweenAxes) {
    const block = rows.slice(first, first + rowsBetweenAxes);
    parts.push(axis.labels(y + 15), axis.grid(y + axisPx - 3, y + axisPx + block.length * rowPx));
    y += axisPx;
    for (const row of block) {
      const textY = y + rowPx / 2 + fontPx / 3;
      parts.push(label(shortenMiddle(row.label), leftPx - 8, textY, { 'text-anchor': 'end', 'font-size': fontPx }));
      for (const { state, startMs, endMs } of row.spans) {
        const x = axis.x(startMs);
        const box = { x, y: y + gapPx / 2, width: Math.max(1, axis.x(endMs) - x), height: rowPx - gapPx };
        const hint = tooltip(`${row.label}: ${state} for ${formatDuration(endMs - startMs)}`);
        parts.push(element('rect', { ...box, fill: colourOf(state) }, hint));
      }
      y += rowPx;
    }
  }
  return svgDocument(chart.title, y + 34, [...parts, axis.caption(y + 20)]);
}
