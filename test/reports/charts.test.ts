import { expect } from 'chai';
import { chartSvg } from '../../reports/charts/chart.ts';
import { progress, rollout, t0 } from './samples.ts';

describe('charts', () => {
  it('draw a span as wide as it lasted, and give any state a colour of its own', () => {
    const spans = ['ready', 'constructor', 'cordoned'].map((state, nth) => ({
      state,
      startMs: t0 + [0, 1000, 3000][nth]!,
      endMs: t0 + [1000, 3000, 4000][nth]!,
    }));
    const svg = chartSvg({ type: 'timeline', title: 't', rows: [{ label: 'n', spans }] });
    const boxes = [...svg.matchAll(/width="([\d.]+)" height="\d+" fill="(#\w+)"><title>/g)];
    expect(new Set(boxes.map((box) => box[2])).size).to.equal(3);
    expect(Number(boxes[1]![1]) / Number(boxes[0]![1])).to.be.closeTo(2, 0.01);
  });

  it('name all of 250 nodes', () => {
    expect(chartSvg(rollout(250)).match(/\.ec2\.internal<\/text>/g)).to.have.length(250);
  });

  it('put a mark where its time is', () => {
    const svg = chartSvg({ ...progress, marks: [{ label: 'threshold', atMs: t0 + 12_000 }] });
    const firstDropPx = /<path d="M[\d. ]+H([\d.]+)V/.exec(svg)![1];
    expect(svg).to.match(new RegExp(`<line x1="${firstDropPx}"[^>]*stroke-dasharray`));
  });

  it('cope with no data and with a single instant', () => {
    expect(chartSvg({ ...progress, series: [] })).to.include('Nothing was recorded');
    expect(chartSvg({ ...rollout(1), rows: [] })).to.include('Nothing was recorded');
    const series = [{ name: 'ready', points: [{ atMs: t0, value: 0 }] }];
    expect(chartSvg({ ...progress, endMs: t0, marks: [], series })).not.to.match(/NaN|Infinity/);
  });
});
