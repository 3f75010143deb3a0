import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['e2e/faults/**/*.fault.ts'],
    // The files share one engine, and one of them stops it.
    fileParallelism: false,
    globalSetup: 'e2e/support/ocr-models.ts',
    testTimeout: 300_000,
    hookTimeout: 600_000,
    unstubEnvs: true,
  },
})
