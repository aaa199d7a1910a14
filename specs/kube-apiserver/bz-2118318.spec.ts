import {
  bug,
  check,
  defineKind,
  denialOf,
  eventually,
  expect,
  given,
  permitted,
  servedKind,
  step,
  toDo,
  type KubeObject,
} from 'reverify';

const title = 'Quota leaves events.k8s.io events alone';

const quotas = defineKind<KubeObject & { status?: { used?: object } }>('v1', 'ResourceQuota');
const event = {
  eventTime: '2024-01-01T00:00:00.000000Z',
  type: 'Normal',
  reason: 'Probe',
  action: 'Probe',
  reportingController: 'example.com/reverify',
  reportingInstance: 'reverify',
};

bug('BZ-2118318', { title, component: 'kube-apiserver', fixedIn: '4.12', brokenKubernetes: '1.23.5' }, () => {
  const access = permitted(toDo(['create', 'get'], quotas), toDo(['create'], defineKind('v1', 'Service')));
  const needs = { access, events: servedKind('events.k8s.io/v1', 'Event', ['create']) };
  const caughtBy = 'The event is admitted, and not counted';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('a quota of no events admits one', options, async ({ cluster, oc, events }) => {
    const metadata = { name: 'limits', namespace: await oc.namespace() };

    await given('Create the quota', () => oc`create quota limits --hard=count/events.events.k8s.io=0,services=0`);
    await given('It is in force, for it refuses a Service', () =>
      eventually(async () => {
        const { stderr } = await oc({ reject: false })`create service clusterip probe --tcp=80 --dry-run=server`;
        expect(stderr, 'answer to the Service').to.include('exceeded quota: limits,');
      }),
    );

    const denial = await given('Create an event, which no webhook or other quota refuses', async () => {
      const regarding = { apiVersion: 'v1', kind: 'ResourceQuota', ...metadata };
      const denial = await denialOf(cluster.change.create(events, { metadata, regarding, ...event }));
      if (denial) expect(denial.message, 'refusal of the event').to.match(/(exceeded|unknown for) quota: limits,/);
      return denial;
    });
    await step(caughtBy, async () => {
      expect(denial?.message ?? 'admitted', 'answer to the event').to.equal('admitted');
      const { status } = await cluster.get(quotas, metadata);
      expect(status?.used, 'what the quota counts').to.not.have.property('count/events.events.k8s.io');
    });
  });
});
