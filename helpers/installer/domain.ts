import { defineDomain } from 'reverify/domain';
import { ownSettings } from './settings.ts';

export default defineDomain({
  name: 'installer',
  ...ownSettings,
});
