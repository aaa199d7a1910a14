import { appendFileSync, chmodSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Manifest, Pod } from '../api/kinds.ts';
import type { Log, OperatorPod } from '../extension.ts';
import { operatorImage } from './images.ts';

const modelAnnotation = 'lab.reverify.test/model';
const keptLines = 2000;

export function modelOf(pod: Pod): string | undefined {
  return pod.metadata.annotations?.[modelAnnotation];
}

export function operatorDeployment(model: string, pod: OperatorPod): Manifest {
  const { namespace, name, container, sidecars = [], labels, role } = pod;
  // Only a real node runs this. A simulated one serves the model's lines itself.
  const command = ['sh', '-c', `trap "exit 0" TERM; tail -n ${keptLines} -F /logs/${model} & wait`];
  const volumeMounts = [{ name: 'logs', mountPath: '/logs', readOnly: true }];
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
          containers: [container, ...sidecars].map((name) => ({ name, image: operatorImage, command, volumeMounts })),
          volumes: [{ name: 'logs', hostPath: { path: '/run/lab/model-logs' } }],
        },
      },
    },
  };
}

/** What the models have said lately, to be served as the logs of their pods. */
export class ModelLogs {
  private readonly lines = new Map<string, string[]>();

  /** The folder gets a file for each model, which any user of a real node can read. */
  constructor(readonly folder: string) {
    mkdirSync(folder);
    chmodSync(folder, 0o755);
  }

  logFor(model: string): Log {
    const file = path.join(this.folder, model);
    appendFileSync(file, '');
    chmodSync(file, 0o644);
    const lines = this.lines.get(model) ?? [];
    this.lines.set(model, lines);
    return (line) => {
      const now = new Date().toISOString();
      console.log(`${now} ${model}: ${line}`);
      appendFileSync(file, `${now} ${line}\n`);
      if (lines.push(`${now} ${line}\n`) > keptLines) lines.shift();
    };
  }

  read(pod: Pod): string {
    return this.lines.get(modelOf(pod) ?? '')?.join('') ?? '';
  }
}
