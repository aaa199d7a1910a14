import type { Chart } from '../../helpers/scenario/result.ts';
import { stepChartSvg } from './step-chart.ts';
import { timelineSvg } from './timeline.ts';

export function chartSvg(chart: Chart): string {
  return chart.type === 'timeline' ? timelineSvg(chart) : stepChartSvg(chart);
}
