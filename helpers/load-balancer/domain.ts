// All that this domain tells the core.
import './removal.ts';
import './settings.ts';
