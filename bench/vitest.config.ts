import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['bench/*.bench.ts'],
    fileParallelism: false,
    globalSetup: 'e2e/support/ocr-models.ts',
    testTimeout: 900_000,
    hookTimeout: 900_000,
    unstubEnvs: true,
  },
})
