import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import { Inconclusive } from 'reverify';
import type { SourceFile } from './source.ts';

export interface Quote {
  path: string;
  line: number;
  text: string;
}

/** A CloudFormation template whose values remember their lines. */
export class Template {
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(private readonly file: SourceFile) {
    // Tags such as !Join are unknown to the parser, which only warns of them and keeps them on their nodes.
    this.document = parseDocument(file.text, { lineCounter: this.lines, uniqueKeys: false });
    const [error] = this.document.errors;
    if (error) throw new Inconclusive(`${file.path}:${error.linePos?.[0].line}: not valid YAML (${error.code}).`);
  }

  defaultOf(parameter: string): Quote | undefined {
    return this.quote(this.document.getIn(['Parameters', parameter, 'Default'], true));
  }

  /** The names of its DNS records. A search of the text would also find load balancers of the same name. */
  recordNames(): Quote[] {
    const resources = this.document.get('Resources');
    return (isMap(resources) ? resources.items : []).flatMap(({ value: resource }) => {
      if (!isMap(resource) || !/^AWS::Route53::RecordSet(Group)?$/.test(String(resource.get('Type')))) return [];
      const group = resource.getIn(['Properties', 'RecordSets']);
      const records = isSeq(group) ? group.items : [resource.get('Properties')];
      return records.flatMap((record) => (isMap(record) ? (this.quote(record.get('Name', true)) ?? []) : []));
    });
  }

  private quote(node: unknown): Quote | undefined {
    if (!isNode(node)) return undefined;
    return { path: this.file.path, line: this.lines.linePos(node.range?.[0] ?? 0).line, text: textOf(node) };
  }
}

/** The value that CloudFormation would compute, with `${NAME}` for what is known only then. */
function textOf(node: unknown, intrinsic = isNode(node) ? node.tag : undefined): string {
  if (isScalar(node)) return intrinsic === '!Ref' ? `\${${String(node.value)}}` : String(node.value);
  if (isMap(node) && node.items[0])
    return textOf(node.items[0].value, `!${String(node.items[0].key).replace('Fn::', '')}`);
  const [first, second] = isSeq(node) ? node.items : [];
  if (intrinsic === '!Join' && isSeq(second)) return second.items.map((item) => textOf(item)).join(textOf(first));
  return intrinsic === '!Sub' ? textOf(first) : '${...}';
}
