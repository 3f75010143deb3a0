import js from '@eslint/js'
import reactHooks from 'eslint-plugin-react-hooks'
import { defineConfig } from 'eslint/config'
import globals from 'globals'
import tseslint from 'typescript-eslint'

/** The folders of the engine from the bottom up. Each may import those before it. */
const layers = [
  ...[
    'contract',
    'common',
    'platform',
    'agent',
    'workspace',
    'models',
    'network',
    'environments',
    'changes',
    'documents',
  ],
  ...['forms', 'tools', 'runs', 'workbench', 'mcp', 'batches', 'channels', 'extensions', 'automations'],
]
const fronts = ['cli', 'desktop', 'library']
const electron = { regex: '^electron($|/)', message: 'Only desktop/ and the preload import Electron.' }
const engine = { regex: '^(\\.\\./)+(engine|index)\\.ts$', message: 'Only the fronts import the engine.' }
const folders = (names) => ({
  regex: `^(\\.\\./)+(${names.join('|')})/`,
  message: 'A folder imports only those below it: see docs/contributing/architecture.md.',
})
const forbid = (files, ...patterns) => ({
  files: [files],
  ignores: ['**/*.test.ts'],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
})
const above = (layer) => [electron, engine, folders([...layers.slice(layers.indexOf(layer) + 1), ...fronts])]
const onlyShared = {
  regex: 'src-main/(?!contract/|(\\w+/)?common/)',
  message: 'The window imports only contract/ and the folders named common/.',
}
const node = { regex: '^node:', message: 'This code also runs in the window, which has no Node.' }

export default defineConfig(
  { ignores: ['out', '.cache', 'test-results'] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['src-*/**/*.{ts,tsx}'],
    ignores: ['**/*.test.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: ['tsconfig.node.json', 'tsconfig.web.json'] } },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['src-renderer/**'],
    extends: [reactHooks.configs.flat.recommended],
    // It guards the React Compiler, which is not in use.
    rules: { 'react-hooks/incompatible-library': 'off' },
  },

  forbid('src-main/*.ts', electron),
  layers.map((layer) => forbid(`src-main/${layer}/**`, ...above(layer))),
  forbid('src-main/contract/**', ...above('contract'), node),
  forbid('src-main/common/**', ...above('common'), node),
  forbid('src-main/*/common/**', electron, node, {
    regex: '^\\.\\./(?!\\.\\./(contract|(\\w+/)?common)/)',
    message: onlyShared.message,
  }),
  forbid('src-main/channels/telegram/**', electron, {
    regex: '^\\.\\./(?!\\.\\./(extension-api|platform/lock)\\.ts$)',
    message: 'A bundled extension has only the public API, and the lock.',
  }),
  forbid('src-main/cli/**', electron, folders(['desktop', 'library'])),
  forbid('src-main/library/**', electron, folders(['cli', 'desktop'])),
  forbid('src-main/desktop/**', folders(['cli', 'library'])),
  forbid('src-preload/**', node, onlyShared),
  forbid('src-renderer/**', electron, node, onlyShared),
)
