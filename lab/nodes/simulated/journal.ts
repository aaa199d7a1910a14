import type { Era } from '../../eras.ts';

export const journalFile = '/var/log/journal/entries';

/** The entries of one boot, as tab-separated lines for the journalctl stand-in: boot, unit, tag, prefix, message. */
export class BootJournal {
  text = '';

  constructor(
    private readonly hostname: string,
    private readonly bootId: string,
    private readonly era: Era,
  ) {}

  add(unit: string, tag: string, pid: number, message: string): void {
    const [, day, month, , time] = new Date().toUTCString().split(' ');
    const prefix = `${month} ${day} ${time} ${this.hostname} ${tag}[${pid}]:`;
    this.text += `${[this.bootId, unit, tag, prefix, message.replace(/\s/g, ' ')].join('\t')}\n`;
  }

  addKubelet(severity: 'I' | 'E', source: string, message: string): void {
    const pid = 2302;
    const time = new Date().toISOString().replace(/^\d+-(\d+)-(\d+)T(.*)Z$/, '$1$2 $3000');
    const tag = this.era === '4.3' ? 'hyperkube' : 'kubenswrapper';
    this.add('kubelet.service', tag, pid, `${severity}${time}    ${pid} ${source}] ${message}`);
  }
}
