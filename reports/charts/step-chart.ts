import type { StepChart } from '../../core/scenario/result.ts';
import { oneLine, shorten } from '../text.ts';
import * as svg from './svg.ts';

const leftPx = 64;
const plotPx = 240;
const markLabelPx = 16;

/** Round values that include zero and enclose the data. Counts get no fractional ticks. */
function valueTicks(values: number[]): number[] {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0);
  const least = Math.max((high - low || 1) / 5, values.every(Number.isInteger) ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

export function stepChartSvg(chart: StepChart): string {
  const points = chart.series.flatMap((series) => series.points);
  if (points.length === 0) return svg.emptyChart(chart.title);
  const colourOf = (index: number): string => svg.palette[index % svg.palette.length] ?? 'gray';
  const key = svg.legend(chart.series.map(({ name }, index) => ({ name, colour: colourOf(index) })));
  const axis = new svg.TimeAxis([chart.endMs, ...[...points, ...chart.marks].map(({ atMs }) => atMs)], leftPx);
  const topPx = key.bottomPx + 12 + chart.marks.length * markLabelPx;
  const bottomPx = topPx + plotPx;
  const ticks = valueTicks(points.map(({ value }) => value));
  const [low, high] = [Math.min(...ticks), Math.max(...ticks)];
  const y = (value: number): number => bottomPx - ((value - low) / (high - low)) * plotPx;

  const scale = ticks.map(
    (tick) =>
      svg.element('line', { x1: leftPx, x2: svg.rightPx, y1: y(tick), y2: y(tick), stroke: svg.gridColour }) +
      svg.label(String(tick), leftPx - 8, y(tick) + 4, { 'text-anchor': 'end', fill: '#59636e' }),
  );
  const unit = svg.label(shorten(chart.unit, 36), 0, 0, {
    transform: `translate(22 ${topPx + plotPx / 2}) rotate(-90)`,
    'text-anchor': 'middle',
  });
  const lines = chart.series.map((series, index) => {
    const sorted = series.points.toSorted((a, b) => a.atMs - b.atMs);
    const last = sorted.at(-1);
    if (!last) return '';
    const moves = sorted.map(({ atMs, value }, nth) => {
      const [px, py] = [svg.round(axis.x(atMs)), svg.round(y(value))];
      return nth === 0 ? `M${px} ${py}` : `H${px}V${py}`;
    });
    const d = `${moves.join('')}H${svg.round(axis.x(Math.max(chart.endMs, last.atMs)))}`;
    // The first line is wider, so that it still shows where another lies on top of it.
    const stroke = { stroke: colourOf(index), 'stroke-width': index === 0 ? 5 : 2, 'stroke-linecap': 'round' };
    return svg.element('path', { d, fill: 'none', ...stroke }, svg.tooltip(series.name));
  });
  const marks = chart.marks.map((mark, index) => {
    const x = axis.x(mark.atMs);
    const labelY = key.bottomPx + 14 + index * markLabelPx;
    const [offsetPx, anchor] = x > svg.widthPx / 2 ? [-6, 'end'] : [6, 'start'];
    return (
      svg.element('line', {
        x1: x,
        x2: x,
        y1: labelY - 10,
        y2: bottomPx,
        stroke: '#1f2328',
        'stroke-dasharray': '5 4',
      }) + svg.label(shorten(oneLine(mark.label), 60), x + offsetPx, labelY, { 'text-anchor': anchor })
    );
  });
  const frame = [axis.grid(topPx, bottomPx), axis.labels(bottomPx + 20), axis.caption(bottomPx + 40)];
  return svg.svgDocument(chart.title, bottomPx + 54, [key.markup, unit, ...frame, ...scale, ...lines, ...marks]);
}
