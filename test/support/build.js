// First of all that mocha loads, so that the tests and the commands that they start run what is shipped.
import { build } from '../../cli/build.js';

await build();
