// All that this domain tells the core.
import './effects.ts';
import './settings.ts';
import './settling.ts';
import './traces.ts';
