const kubernetes = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubelet'] as const;

export type ProgramName = (typeof kubernetes)[number] | 'etcd' | 'oc';

/** A program, or a .tar.gz with programs in it, and where its maker publishes its SHA-256. */
export interface Release {
  url: string;
  checksumUrl: string;
}

export interface Pin {
  /** The name on conda-forge. */
  name: string;
  version: string;
  programs: readonly ProgramName[];
  releases: Release[];
}

export function pinsOf(kubernetesVersion: string): Pin[] {
  const [goArch, machine] = process.arch === 'arm64' ? ['arm64', 'aarch64'] : ['amd64', 'x86_64'];
  const versions = { kubernetes: kubernetesVersion, etcd: '3.4.16', oc: '4.20.2' };
  const etcd = `https://github.com/etcd-io/etcd/releases/download/v${versions.etcd}`;
  const oc = `https://mirror.openshift.com/pub/openshift-v4/${machine}/clients/ocp/${versions.oc}`;
  return [
    {
      name: 'kubernetes-server',
      version: versions.kubernetes,
      programs: kubernetes,
      releases: kubernetes
        .map((program) => `https://dl.k8s.io/release/v${versions.kubernetes}/bin/linux/${goArch}/${program}`)
        .map((url) => ({ url, checksumUrl: `${url}.sha256` })),
    },
    {
      name: 'etcd',
      version: versions.etcd,
      programs: ['etcd'],
      releases: [{ url: `${etcd}/etcd-v${versions.etcd}-linux-${goArch}.tar.gz`, checksumUrl: `${etcd}/SHA256SUMS` }],
    },
    {
      name: 'openshift-cli',
      version: versions.oc,
      programs: ['oc'],
      releases: [{ url: `${oc}/openshift-client-linux-${versions.oc}.tar.gz`, checksumUrl: `${oc}/sha256sum.txt` }],
    },
  ];
}
