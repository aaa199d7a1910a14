import type { Chart } from '../../core/scenario/result.ts';
import { stepChartSvg } from './step-chart.ts';
import { timelineSvg } from './timeline.ts';

export function chartSvg(chart: Chart): string {
  return chart.type === 'timeline' ? timelineSvg(chart) : stepChartSvg(chart);
}
