// Nodes and pods for a mock server.
export const ready = (status = 'True') => ({ conditions: [{ type: 'Ready', status }] });

export const worker = (name: string, spec: object = {}, labels: object = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, uid: name, labels: { 'node-role.kubernetes.io/worker': '', ...labels } },
  spec,
  status: ready(),
});

export const podOn = (nodeName: string, name: string, { metadata = {}, spec = {}, status = {} } = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace: 'shop', ownerReferences: [{ kind: 'ReplicaSet', controller: true }], ...metadata },
  spec: { nodeName, ...spec },
  status: { phase: 'Running', ...ready(), ...status },
});

export const bare = { metadata: { ownerReferences: [] } };
