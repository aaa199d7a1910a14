// Prints the JSON Schema of the settings file, for `npm run schema`.
import '../helpers/index.ts';
import { settingsJsonSchema } from '../core/settings/sources.ts';

console.log(JSON.stringify(settingsJsonSchema(), undefined, 2));
