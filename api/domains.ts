// The built-in domains. Each adds its settings, deadlines and knowledge of its kinds to the core as it loads.
import '../helpers/hive/domain.ts';
import '../helpers/load-balancer/domain.ts';
import '../helpers/machine-api/domain.ts';
import '../helpers/machine-config/domain.ts';
import '../helpers/maintenance/domain.ts';
import '../helpers/node/domain.ts';
import '../helpers/release/domain.ts';
import '../specs/cloud-compute/bz-1703512/settings.ts';
import '../specs/installer/bz-1697968/settings.ts';
import '../specs/node-maintenance/bz-1812354/settings.ts';
