import type { Manifest, Pod } from '../api/kinds.ts';
import type { Log, OperatorPod } from '../extension.ts';
import { operatorImage } from './images.ts';

const modelAnnotation = 'lab.reverify.test/model';
const keptLines = 2000;

export function modelOf(pod: Pod): string | undefined {
  return pod.metadata.annotations?.[modelAnnotation];
}

export function operatorDeployment(model: string, { namespace, name, container, labels, role }: OperatorPod): Manifest {
  const command = ['sh', '-c', 'trap "exit 0" TERM; sleep 2147483647 & wait'];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace, labels },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels, annotations: { [modelAnnotation]: model } },
        spec: {
          automountServiceAccountToken: false,
          nodeSelector: { [`node-role.kubernetes.io/${role}`]: '' },
          tolerations: [{ key: 'node-role.kubernetes.io/master', operator: 'Exists' }],
          containers: [{ name: container, image: operatorImage, command }],
        },
      },
    },
  };
}

/** What the models have said lately, to be served as the logs of their pods. */
export class ModelLogs {
  private readonly lines = new Map<string, string[]>();

  logFor(model: string): Log {
    const lines = this.lines.get(model) ?? [];
    this.lines.set(model, lines);
    return (line) => {
      const now = new Date().toISOString();
      console.log(`${now} ${model}: ${line}`);
      if (lines.push(`${now} ${line}\n`) > keptLines) lines.shift();
    };
  }

  read(pod: Pod): string {
    return this.lines.get(modelOf(pod) ?? '')?.join('') ?? '';
  }
}
