// `oc create KIND` sends Protobuf. A message that appears twice is merged, so metadata can be added without knowing the kind.
import type { Metadata } from '../kinds.ts';

const magicBytes = 'k8s\0'.length;
/** Field numbers: in the envelope, in every object, and in its metadata. */
const fields = { object: 2, metadata: 1, name: 1, labels: 11 };

function varint(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >>> 7)];
}

function field(number: number, ...parts: (Buffer | string)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(content.length)]), content]);
}

export function withMetadata(body: Buffer, { name, labels = {} }: Metadata): Buffer {
  const entries = Object.entries(labels).map(([key, value]) => field(fields.labels, field(1, key), field(2, value)));
  const added = field(fields.metadata, field(fields.name, name), ...entries);
  // Each field of the envelope is a tag, a length and that many bytes.
  for (let start = magicBytes; start < body.length;) {
    let [at, length] = [start + 1, 0];
    for (let shift = 0, more = true; more; shift += 7) {
      const byte = body.readUInt8(at++);
      [length, more] = [length + (byte & 0x7f) * 2 ** shift, byte >= 0x80];
    }
    const end = at + length;
    if (body.readUInt8(start) >> 3 === fields.object)
      return Buffer.concat([
        body.subarray(0, start),
        field(fields.object, body.subarray(at, end), added),
        body.subarray(end),
      ]);
    start = end;
  }
  throw new Error('oc sent Protobuf that holds no object.');
}
