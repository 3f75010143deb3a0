import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import type { Plugin, Rolldown } from 'vite'

/**
 * Starting from a few bundled files is several times faster than from the hundreds in a package, so what the engine
 * imports from devDependencies is bundled. Dependencies are loaded from node_modules, as those with workers,
 * WebAssembly or native code must be. These are both: extensions and the library's types need the installed zod.
 */
const BUNDLED = ['zod']

/** The notices of bundled packages, which are not installed to bring their own. */
const license = { fileName: 'LICENSES.md' }

/** dockerode loads gRPC and SSH up front, which takes longer than the rest of it and is rarely needed. */
const deferDockerExtras: Plugin = {
  name: 'defer-docker-extras',
  transform: {
    filter: { id: /(dockerode.lib.docker|docker-modem.lib.modem)\.js$/ },
    handler: (code) => code.replace(/require\('\.\/(session|ssh)'\)/, '(...args) => $&(...args)'),
  },
}

/** These have work to begin before the engine is loaded, or never need it. */
const BEFORE_THE_ENGINE = /\/(desktop\/start|cli\/main|cli\/read-command|documents\/documents)\.ts$/
const WITHOUT_THE_ENGINE = /(worker|helper)\.ts$/

/** Left alone, the engine comes apart into dozens of small files, which Node takes longer to find than to run. */
function engineChunk(id: string, graph: Rolldown.ChunkingContext): string | undefined {
  const isUsedBy = (pattern: RegExp, ...kinds: ('importers' | 'dynamicImporters')[]) => {
    const users = new Set([id])
    for (const user of users)
      for (const next of kinds.flatMap((kind) => graph.getModuleInfo(user)?.[kind] ?? [])) users.add(next)
    return [...users].some((user) => pattern.test(user.replaceAll('\\', '/')))
  }
  const isEngineAlone =
    isUsedBy(/src-main\/engine\.ts$/, 'importers') &&
    !isUsedBy(BEFORE_THE_ENGINE, 'importers') &&
    !isUsedBy(WITHOUT_THE_ENGINE, 'importers', 'dynamicImporters')
  return isEngineAlone ? 'engine' : undefined
}

/** Most of Radix's style sheet serves its responsive props, which the window does not use. */
const BREAKPOINTS = /^@media \(min-width: \d+px\) \{$[^]*?^\}$/gm
/** These have the root styled again at every change to the page, for a colour scheme that index.html already sets. */
const ROOT_HAS = /,\s*:root:where\(:has\(.*(?= \{$)/gm

const trimRadixStyles: Plugin = {
  name: 'trim-radix-styles',
  enforce: 'pre',
  transform: {
    filter: { id: /@radix-ui.themes.styles\.css$/ },
    handler: (css) => css.replace(BREAKPOINTS, '').replace(ROOT_HAS, ''),
  },
}

export default defineConfig({
  main: {
    plugins: [deferDockerExtras],
    // dockerode brings older copies of what we, and Node, already have.
    resolve: { dedupe: ['tar-fs'], alias: { 'readable-stream': 'node:stream' } },
    build: {
      // Less to parse at each launch. The names stay, for stack traces.
      minify: true,
      license,
      // It does not look at optional dependencies, and a bundled add-on cannot find its binary.
      externalizeDeps: { exclude: BUNDLED, include: ['onnxruntime-node'] },
      // The command line and the library share these chunks and run on plain Node.
      target: 'node20',
      rollupOptions: {
        output: {
          minify: { mangle: false },
          codeSplitting: {
            includeDependenciesRecursively: false,
            groups: [{ name: engineChunk, debugName: 'engine' }],
          },
        },
        // Of these, only ssh2 is installed. The rest serve BuildKit, which Botyard does not use.
        external: ['@grpc/grpc-js', '@grpc/proto-loader', 'protobufjs', 'ssh2'],
        input: {
          desktop: 'src-main/desktop/start.ts',
          cli: 'src-main/cli/main.ts',
          index: 'src-main/index.ts',
          'forms-worker': 'src-main/forms/worker.ts',
          'document-worker': 'src-main/documents/document-worker.ts',
          'language-worker': 'src-main/documents/ocr/language-worker.ts',
          'picture-worker': 'src-main/documents/picture-worker.ts',
          'keyring-helper': 'src-main/workspace/keyring-helper.ts',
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
    plugins: [react(), trimRadixStyles],
    build: {
      minify: true,
      license,
      // In kB. Monaco is one chunk of about this size, read from disk when an editor first opens.
      chunkSizeWarningLimit: 3200,
      rollupOptions: { input: 'src-renderer/index.html' },
    },
  },
})
