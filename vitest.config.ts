import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['src-*/**/*.test.ts', 'e2e/**/*.test.ts'],
    globalSetup: 'e2e/support/ocr-models.ts',
    testTimeout: 120_000,
    hookTimeout: 300_000,
    unstubEnvs: true,
  },
})
