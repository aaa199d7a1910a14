// All that this domain tells the core.
import './effects.ts';
import './hub-driver.ts';
import './settings.ts';
