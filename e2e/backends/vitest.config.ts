import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['{e2e,src-main}/**/*.backend.ts'],
    // The files share one engine or cluster, and some of them prune it.
    fileParallelism: false,
    globalSetup: 'e2e/support/ocr-models.ts',
    testTimeout: 300_000,
    hookTimeout: 600_000,
    unstubEnvs: true,
  },
})
