const ofGroups = {
  '': `configmaps endpoints events limitranges persistentvolumeclaims pods podtemplates replicationcontrollers
    resourcequotas secrets serviceaccounts services`,
  apps: 'controllerrevisions daemonsets deployments replicasets statefulsets',
  autoscaling: 'horizontalpodautoscalers',
  batch: 'cronjobs jobs',
  'coordination.k8s.io': 'leases',
  'discovery.k8s.io': 'endpointslices',
  'events.k8s.io': 'events',
  'networking.k8s.io': 'ingresses networkpolicies',
  policy: 'poddisruptionbudgets',
  'rbac.authorization.k8s.io': 'rolebindings roles',
};

export const ordinary = Object.entries(ofGroups).flatMap(([group, plurals]) =>
  plurals.split(/\s+/).map((plural) => (group ? `${plural}.${group}` : plural)),
);
