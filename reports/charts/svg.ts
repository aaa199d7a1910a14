// What both charts are drawn with: elements, a legend and a time axis.
import { formatDuration } from '../../core/settings/duration.ts';
import { escapeMarkup, formatTime, oneLine, shorten } from '../text.ts';

type Attributes = Record<string, string | number>;

export const widthPx = 900;
export const marginPx = 20;
export const rightPx = widthPx - 36;
/** About the width of a character at the charts' font size. */
export const charPx = 6.8;
export const gridColour = '#dfe3e8';
/** Told apart with any common colour blindness. */
export const palette = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];

/** `children` is markup; text goes in through `label` and `tooltip`. */
export function element(name: string, attributes: Attributes, children = ''): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === 'number' ? round(value) : escapeMarkup(value)}"`,
  );
  return `<${name}${written.join('')}>${children}</${name}>`;
}

export function round(px: number): number {
  return Math.round(px * 10) / 10;
}

export function label(text: string, x: number, y: number, attributes: Attributes = {}): string {
  return element('text', { x, y, ...attributes }, escapeMarkup(oneLine(text)));
}

export function tooltip(text: string): string {
  return element('title', {}, escapeMarkup(oneLine(text)));
}

/** Wraps onto as many lines as it needs, below the title. */
export function legend(entries: { name: string; colour: string }[]): { markup: string; bottomPx: number } {
  let x = marginPx;
  let y = 54;
  const items = entries.map(({ name, colour }) => {
    const text = shorten(oneLine(name), 60);
    const itemPx = 36 + text.length * charPx;
    if (x + itemPx > widthPx) [x, y] = [marginPx, y + 20];
    const item = element('rect', { x, y: y - 10, width: 12, height: 12, rx: 2, fill: colour }) + label(text, x + 17, y);
    x += itemPx;
    return item;
  });
  return { markup: items.join(''), bottomPx: y + 14 };
}

const tickSeconds = [0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];

/** Round times from zero that cut the span into no more than so many parts. */
export function tickOffsets(spanMs: number, mostParts: number): number[] {
  const leastMs = spanMs / mostParts;
  const stepMs = tickSeconds.map((seconds) => seconds * 1000).find((ms) => ms >= leastMs) ?? leastMs;
  return Array.from({ length: Math.floor(spanMs / stepMs) + 1 }, (_, index) => index * stepMs);
}

/** Time since the chart's first moment, from `leftPx` to the right margin. */
export class TimeAxis {
  private readonly startMs: number;
  private readonly spanMs: number;

  constructor(
    timesMs: number[],
    private readonly leftPx: number,
  ) {
    this.startMs = timesMs.reduce((a, b) => Math.min(a, b), timesMs[0] ?? 0);
    this.spanMs = timesMs.reduce((spanMs, atMs) => Math.max(spanMs, atMs - this.startMs), 1);
  }

  x(atMs: number): number {
    return this.leftPx + ((atMs - this.startMs) / this.spanMs) * (rightPx - this.leftPx);
  }

  grid(topPx: number, bottomPx: number): string {
    return this.ticks((x) => element('line', { x1: x, x2: x, y1: topPx, y2: bottomPx, stroke: gridColour }));
  }

  labels(y: number): string {
    return this.ticks((x, ms) =>
      label(ms ? formatDuration(ms) : '0', x, y, { 'text-anchor': 'middle', fill: '#59636e' }),
    );
  }

  caption(y: number): string {
    return label(`Time since ${formatTime(this.startMs)}`, rightPx, y, { 'text-anchor': 'end', fill: '#59636e' });
  }

  private ticks(draw: (x: number, sinceStartMs: number) => string): string {
    return tickOffsets(this.spanMs, 9)
      .map((ms) => draw(this.x(this.startMs + ms), ms))
      .join('');
  }
}

/** White behind, so that it reads the same on a dark page. */
export function svgDocument(title: string, height: number, parts: string[]): string {
  const attributes = {
    xmlns: 'http://www.w3.org/2000/svg',
    role: 'img',
    width: widthPx,
    height,
    viewBox: `0 0 ${widthPx} ${height}`,
    'font-family': 'system-ui, sans-serif',
    'font-size': 12,
    fill: '#1f2328',
  };
  const background = element('rect', { width: widthPx, height, fill: '#fff' });
  const heading = label(shorten(title, 95), marginPx, 28, { 'font-size': 15, 'font-weight': 600 });
  return element('svg', attributes, [tooltip(title), background, heading, ...parts].join('\n'));
}

export function emptyChart(title: string): string {
  return svgDocument(title, 76, [label('Nothing was recorded.', marginPx, 54)]);
}
