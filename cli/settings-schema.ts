// Prints the JSON Schema of the settings file, for `npm run schema`.
import '../api/domains.ts';
import { settingsJsonSchema } from '../helpers/settings/sources.ts';

console.log(JSON.stringify(settingsJsonSchema(), undefined, 2));
