// What differs in output from one run or cluster to the next.

const age = /^(\d+[smhdy]){1,3}( \(x\d+ over \w+\))?$/;
/** Kubernetes makes up names from letters that spell no words. */
export const generated =
  /(?<=[a-z\d]-)(?!https\b)(?:(?:[b-df-hj-np-tv-xz\d]{8,10}-)?[b-df-hj-np-tv-xz24-9]{5}|[b-df-hj-np-tv-xz24-9]{8,10}|[\da-f]{32})(?![\w-])/;
export const nodeName = /\bip(?:-\d{1,3}){4}(?:\.[\w.-]{0,60}internal)?/;
const accidents = [
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{40,64}\b|\b\d\.\d+\.\d+-0[.-]\w[\w.-]*/, // ids, builds
  /\b\d{4}-\d\d-\d\d[T ][\d:.]{8,18}(?:Z|[+-]\d\d:\d\d)?|\b\w{3}, \d\d \w{3} \d{4} [\d:]{8} [+-]\d{4}/, // times
  /(?<=\b[EIW])\d{4} [\d:.]{15} +\d+ \S+:\d+|^\w{3} [ \d]\d [\d:]{8} \S+ \S+(?=: )/, // log headers
  /(?<![\w.])(?!0\.0\.0\.0|127\.0\.0\.1)(?:\d{1,3}\.){3}\d{1,3}(?!\.?\w|\/\d)|(?<=\d:)3\d{4}(?=\/TCP)/, // addresses
  /(?<=resourceVersion"?: ?")\d+|(?<=\d \()\w+(?= ago\))|(?<=on server ")[^"]+|(?<=" deleted)(?: from .*)?$|\[redacted\]/,
];
export const varying = new RegExp([...accidents, nodeName, generated].map(({ source }) => source).join('|'), 'g');

/** Ages, and the nodes and versions of the reporter's cluster, only in the columns that hold them. */
export function withLooseColumns(lines: string[], hasAges: boolean): string[] {
  let titles: string[] = [];
  return lines.map((line) => {
    // Every other piece is the space between two cells.
    const pieces = line.split(/\s\s|\t/.test(line.trim()) ? /(\s{2,}|\t)/ : /( )/);
    if (/^[A-Z][A-Z\d()%/_ \t-]+$|^ +Type +Reason +Age /.test(line)) return (titles = pieces).join('');
    // Where an empty cell or a missing header hides the column, a lone age is taken to be in it.
    const isLone = (hasAges || titles.includes('AGE')) && pieces.filter((cell) => age.test(cell)).length === 1;
    const isLoose = (cell: string, title = ''): boolean =>
      pieces.length !== titles.length
        ? isLone && age.test(cell)
        : /^(AGE|Age|SINCE|DURATION|LAST S\w+)$/.test(title)
          ? age.test(cell)
          : /^(VERSION|NODE)$/.test(title) && !/^(<none>|\$)/.test(cell);
    return pieces.map((cell, at) => (isLoose(cell, titles[at]) ? '[..]' : cell)).join('');
  });
}
