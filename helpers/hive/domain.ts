// All that this domain tells the core.
import './hub-driver.ts';
import './settings.ts';
import './settling.ts';
