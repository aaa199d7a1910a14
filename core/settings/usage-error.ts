/** Bad flags, settings or kubeconfig, found before anything changed: exit code 2. */
export class UsageError extends Error {}
