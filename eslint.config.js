import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const layers = ['core', 'specs', 'helpers', 'reports', 'cli', 'lab', 'test'];
/** A folder of core/ imports only from those before it. */
const coreFolders = ['settings', 'scenario', 'cluster', 'run', 'markdown'];

const reaching = (folders) => `^(\\.\\.\\x2f)+(${folders.join('|')})\\x2f`;
const publicOnly = 'Import a public entry of reverify, as a team in another repository would.';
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
  const banned = layers.filter((other) => other !== layer && !allowed.includes(other));
  const message = `${layer}/ may import from: ${allowed.join(', ') || 'no other folder'}.`;
  return forbid(`${layer}/**`, [reaching(banned), thePackage], message, extraSyntax);
}

const wallClock = {
  selector: 'MemberExpression[object.name="Date"][property.name="now"]',
  message: 'The wall clock can be set: use now() from scenario/clock.ts.',
};

function coreImports(folder, index) {
  const banned = [...layers, ...coreFolders.slice(index + 1)];
  const message = `core/${folder}/ may import from: ${coreFolders.slice(0, index).join(', ') || 'no other folder'}.`;
  return forbid(`core/${folder}/**`, [reaching(banned), thePackage], message, [wallClock]);
}

export default defineConfig(
  { ignores: ['dist', 'reports/out'] },
  js.configs.recommended,
  { rules: { 'no-undef': 'off' } },
  {
    files: ['{cli,core,helpers,lab,reports,specs}/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, ignoreUsingDeclarations: true }],
    },
  },
  {
    files: ['test/**/*.ts'],
    extends: [tseslint.configs.recommended],
    rules: { '@typescript-eslint/no-explicit-any': 'off' },
  },
  coreFolders.map(coreImports),
  forbid('helpers/*/**', ['^\\.\\.\\x2f'], publicOnly, [wallClock]),
  forbid('specs/**', [reaching(layers)], publicOnly, [wallClock]),
  forbid('specs/**/*.spec.ts', [reaching(layers)], publicOnly, [
    wallClock,
    { selector: 'TryStatement', message: 'A spec holds no cleanup: the ledger undoes every change.' },
    { selector: 'WhileStatement, DoWhileStatement', message: 'A spec holds no polling: use a wait.' },
    { selector: 'Identifier[name=/^set(Timeout|Interval)$/]', message: 'A spec never sleeps: use a wait.' },
  ]),
  layerImports('reports', ['core']),
  layerImports('lab', []),
  layerImports('cli', ['core', 'helpers', 'reports', 'lab']),
);
