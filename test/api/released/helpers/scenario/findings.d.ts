import type { Attachment, Chart, Command } from './result.ts';
export declare function note(sentence: string): void;
export declare function attach(name: string, content: string, options?: Partial<Pick<Attachment, 'mediaType' | 'excerpt'>>): void;
export declare function chart(drawing: Chart): void;
export declare function recordCommand(origin: Command['origin'], text: string): void;
