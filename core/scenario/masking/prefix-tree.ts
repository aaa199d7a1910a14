interface Branch {
  label: string;
  endsValue: boolean;
  /** By the first character of their labels. */
  below?: Map<number, Branch>;
}

const hashBits = 22;

function hashOfFour(text: string, at: number): number {
  const four =
    text.charCodeAt(at) |
    (text.charCodeAt(at + 1) << 8) |
    (text.charCodeAt(at + 2) << 16) |
    (text.charCodeAt(at + 3) << 24);
  return Math.imul(four, 0x9e3779b1) >>> (32 - hashBits);
}

function sharedLength(label: string, text: string, at: number): number {
  let length = 0;
  while (length < label.length && label.charCodeAt(length) === text.charCodeAt(at + length)) length++;
  return length;
}

/** Values of four bytes or more, looked up in a time that does not grow with their number. */
export class PrefixTree {
  private readonly root: Branch = { label: '', endsValue: false };
  /** Rules out nearly every position of a text at the cost of one read. */
  private readonly beginnings = new Uint8Array(2 ** hashBits);

  add(value: string): void {
    this.beginnings[hashOfFour(value, 0)] = 1;
    let branch = this.root;
    for (let at = 0; at < value.length;) {
      const below = (branch.below ??= new Map<number, Branch>());
      const next = below.get(value.charCodeAt(at)) ?? { label: value.slice(at), endsValue: false };
      below.set(value.charCodeAt(at), next);
      const shared = sharedLength(next.label, value, at);
      if (shared < next.label.length) {
        const rest = { ...next, label: next.label.slice(shared) };
        next.label = next.label.slice(0, shared);
        next.endsValue = false;
        next.below = new Map([[rest.label.charCodeAt(0), rest]]);
      }
      branch = next;
      at += shared;
    }
    branch.endsValue = true;
  }

  /** The lengths of the longest value that stands whole at this position, and of the longest beginning of one. */
  match(text: string, at: number): { whole: number; begun: number } | undefined {
    if (!this.beginnings[hashOfFour(text, at)]) return undefined;
    let [whole, begun] = [0, 0];
    for (let branch = this.root.below?.get(text.charCodeAt(at)); branch;) {
      const shared = sharedLength(branch.label, text, at + begun);
      begun += shared;
      if (shared < branch.label.length) break;
      if (branch.endsValue) whole = begun;
      branch = branch.below?.get(text.charCodeAt(at + begun));
    }
    return { whole, begun };
  }
}
