export { podMakers, podSpecOf, type PodSpec } from './kinds.ts';
export { oneWay } from './one-way.ts';
