// Starts the supervisor from its source. The build needs no such step.
// Their hundreds of files load three times as fast before there is a hook.
import '@peculiar/x509';
import 'execa';
import 'yaml';
import { register } from 'tsx/esm/api';

// The tsconfig.json of whatever folder the user stands in must not change how the lab compiles.
register({ tsconfig: false });
await import('./supervisor.ts');
