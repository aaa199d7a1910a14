// All that this domain tells the core.
import './claims.ts';
import './effects.ts';
import './settings.ts';
import './settling.ts';
import './traces.ts';
import './vitals.ts';
