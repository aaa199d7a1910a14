// All that this domain tells the core.
import './settings.ts';
