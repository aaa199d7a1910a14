// All that this domain tells the core.
import './claims.ts';
import './effects.ts';
import './removal.ts';
import './settings.ts';
