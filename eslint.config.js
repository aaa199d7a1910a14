import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const layers = ['specs', 'helpers', 'reports', 'cli', 'lab', 'test'];

/** Lets a top-level folder import only from the folders named, statically or dynamically. */
function importsOnly(folder, allowed, extraSyntax = []) {
  const banned = layers.filter((layer) => layer !== folder && !allowed.includes(layer));
  const patterns = [`^(\\.\\.\\x2f)+(${banned.join('|')})\\x2f`];
  if (banned.includes('helpers')) patterns.push('^reverify($|\\x2f)');
  const message = `${folder}/ may import from: ${allowed.join(', ') || 'no other folder'}.`;
  return {
    files: [`${folder}/**`],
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

export default defineConfig(
  { ignores: ['dist', 'reports/out'] },
  js.configs.recommended,
  { rules: { 'no-undef': 'off' } },
  {
    files: ['{cli,helpers,lab,reports,specs}/**/*.ts'],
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
  importsOnly(
    'specs',
    ['helpers'],
    [
      { selector: 'TryStatement', message: 'A spec holds no cleanup: the ledger undoes every change.' },
      { selector: 'WhileStatement, DoWhileStatement', message: 'A spec holds no polling: use a wait.' },
      { selector: 'Identifier[name=/^set(Timeout|Interval)$/]', message: 'A spec never sleeps: use a wait.' },
    ],
  ),
  importsOnly('helpers', []),
  importsOnly('reports', ['helpers']),
  importsOnly('lab', []),
  importsOnly('cli', ['specs', 'helpers', 'reports', 'lab']),
);
