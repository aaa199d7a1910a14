import { execa } from 'execa';

export async function processesUnder(folder: string) {
  return (await execa('ps', ['-eo', 'args', '-ww'])).stdout.split('\n').filter((line) => line.includes(folder));
}
