// All that this domain tells the core.
import './own-machine-set.ts';
import './settings.ts';
