// All that this domain tells the core.
import './claims.ts';
import './effects.ts';
import './settings.ts';
import './vitals.ts';
