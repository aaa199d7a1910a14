// The built-in domains. Each adds its settings, deadlines and knowledge of its kinds to the core as it loads.
import './hive/domain.ts';
import './load-balancer/domain.ts';
import './machine-api/domain.ts';
import './machine-config/domain.ts';
import './maintenance/domain.ts';
import './node/domain.ts';
import './release/domain.ts';
import './azure/settings.ts';
import './installer/settings.ts';
import './maintenance/timing-settings.ts';
