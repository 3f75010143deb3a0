import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'

export default defineConfig({
  main: {
    build: {
      // The command line and the library share these chunks and run on plain Node.
      target: 'node20',
      rollupOptions: {
        input: {
          desktop: 'src-main/desktop/main.ts',
          cli: 'src-main/cli/main.ts',
          index: 'src-main/index.ts',
          'builtin-worker': 'src-main/environments/builtin/worker.ts',
        },
      },
    },
  },
  preload: {
    build: {
      // A sandboxed preload cannot be an ES module.
      rollupOptions: { input: { bridge: 'src-preload/bridge.ts' }, output: { format: 'cjs' } },
    },
  },
  renderer: {
    root: 'src-renderer',
    plugins: [react()],
    build: { minify: true, rollupOptions: { input: 'src-renderer/index.html' } },
  },
})
