// All that this domain tells the core.
import './effects.ts';
import './removal.ts';
import './settings.ts';
