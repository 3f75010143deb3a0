import js from '@eslint/js'
import reactHooks from 'eslint-plugin-react-hooks'
import { defineConfig } from 'eslint/config'
import globals from 'globals'
import tseslint from 'typescript-eslint'

const features = [
  'models',
  'environments',
  'tools',
  'changes',
  'documents',
  'forms',
  'runs',
  'workspace',
  'mcp',
  'extensions',
  'scheduler',
  'batches',
]
const fronts = ['cli', 'desktop', 'library']
const wiring = {
  regex: '^(\\.\\./)+(wiring/|(engine|index)\\.ts$)',
  message: 'Only the fronts import the wiring.',
}
const electron = { regex: '^electron($|/)', message: 'Only desktop/ and the preload import Electron.' }
const folders = (names) => ({
  regex: `^(\\.\\./)+(${names.join('|')})/`,
  message: 'Imports point one way: see docs/architecture.md.',
})
const forbid = (files, ...patterns) => ({
  files: [files],
  ignores: ['**/*.test.ts'],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
})
const feature = (name, ...allowed) => {
  const others = features.filter((other) => other !== name && !allowed.includes(other))
  return forbid(`src-main/${name}/**`, electron, wiring, folders([...others, ...fronts]))
}
const onlyContract = { regex: 'src-main/(?!contract/)', message: 'The window imports only contract/.' }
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
  forbid('src-main/wiring/**', electron, folders(fronts)),
  forbid('src-main/contract/**', electron, node, { regex: '^\\.\\./', message: 'contract/ stands alone.' }),
  forbid('src-main/contract/ipc/**', electron, node, { regex: '^\\.\\./\\.\\./', message: 'contract/ stands alone.' }),
  forbid('src-main/agent/**', electron, wiring, folders([...features, ...fronts])),
  forbid('src-main/platform/**', electron, wiring, folders([...features, ...fronts, 'agent'])),
  feature('models'),
  feature('environments'),
  feature('tools'),
  feature('changes'),
  feature('documents'),
  feature('forms', 'documents'),
  feature('workspace'),
  feature('mcp'),
  feature('extensions'),
  feature('scheduler'),
  feature('batches'),
  feature('runs', 'changes', 'tools'),
  forbid(
    'src-main/telegram/**',
    electron,
    { regex: '(^|/)\\.\\./|^botyard/', message: 'A bundled extension has only the public API.' },
    { regex: '^botyard$', allowTypeImports: true, message: 'A bundled extension imports only types.' },
  ),
  forbid('src-main/cli/**', electron, folders([...features, 'agent', 'desktop'])),
  forbid('src-main/desktop/**', folders([...features, 'agent', 'cli'])),
  forbid('src-main/library/**', electron, folders(['cli', 'desktop'])),
  forbid('src-preload/**', node, onlyContract),
  forbid('src-renderer/**', electron, node, onlyContract),
)
