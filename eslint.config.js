import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const layers = ['api', 'specs', 'helpers', 'reports', 'cli', 'lab', 'test'];

// A folder of helpers/ imports only from those before it, so there can be no cycle. A domain that is not listed comes
// last, and no other folder may import it.
const core = ['settings', 'scenario', 'cluster', 'run'];
const sharedDomains = ['node', 'machine-config', 'machine-api'];
const helperFolders = readdirSync(new URL('helpers', import.meta.url));

const reaching = (folders) => `^(\\.\\.\\x2f)+(${folders.join('|')})\\x2f`;
const anEntry = `${reaching(['api'])}(${readdirSync(new URL('api', import.meta.url)).join('|')})$`;
const thePackage = '^reverify($|\\x2f)';

/** Keeps these files from the imports that match, static or dynamic. */
function forbid(files, patterns, message, extraSyntax = []) {
  return {
    files: [files],
    rules: {
      'no-restricted-imports': ['error', { patterns: patterns.map((regex) => ({ regex, message })) }],
      'no-restricted-syntax': [
        'error',
        ...patterns.map((regex) => ({ selector: `ImportExpression[source.value=/${regex}/]`, message })),
        ...extraSyntax,
      ],
    },
  };
}

function layerImports(layer, allowed, extraSyntax) {
  // The lab has a folder api/ of its own.
  const banned = layers.filter(
    (other) => other !== layer && !allowed.includes(other) && `${layer}/${other}` !== 'lab/api',
  );
  const message = `${layer}/ may import from: ${allowed.join(', ') || 'no other folder'}.`;
  return forbid(
    `${layer}/**`,
    [reaching(banned), thePackage, ...(allowed.includes('api') || layer === 'api' ? [] : [anEntry])],
    message,
    extraSyntax,
  );
}

const wallClock = {
  selector: 'MemberExpression[object.name="Date"][property.name="now"]',
  message: 'The wall clock can be set: use now() from scenario/clock.ts.',
};

function helperImports(folder) {
  const order = [...core, ...sharedDomains];
  const allowed = order.includes(folder) ? order.slice(0, order.indexOf(folder)) : order;
  const banned = [...layers, ...helperFolders].filter((other) => other !== folder && !allowed.includes(other));
  const message = `helpers/${folder}/ may import from: ${allowed.join(', ') || 'no other folder'}.`;
  return forbid(`helpers/${folder}/**`, [reaching(banned), thePackage], message, [wallClock]);
}

export default defineConfig(
  { ignores: ['dist', 'reports/out', 'test/api/released'] },
  js.configs.recommended,
  { rules: { 'no-undef': 'off' } },
  {
    files: ['{api,cli,helpers,lab,reports,specs}/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['test/**/*.ts'],
    extends: [tseslint.configs.recommended],
    rules: { '@typescript-eslint/no-explicit-any': 'off' },
  },
  helperFolders.map(helperImports),
  layerImports('specs', ['helpers'], [wallClock]),
  forbid('specs/**/*.spec.ts', [reaching(layers)], 'A spec imports reverify, as one in another repository would.', [
    { selector: 'TryStatement', message: 'A spec holds no cleanup: the ledger undoes every change.' },
    { selector: 'WhileStatement, DoWhileStatement', message: 'A spec holds no polling: use a wait.' },
    { selector: 'Identifier[name=/^set(Timeout|Interval)$/]', message: 'A spec never sleeps: use a wait.' },
  ]),
  layerImports('api', ['helpers', 'specs']),
  layerImports('reports', ['helpers']),
  layerImports('lab', []),
  layerImports('cli', ['api', 'helpers', 'reports', 'lab']),
);
