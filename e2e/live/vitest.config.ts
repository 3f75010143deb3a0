import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['e2e/live/*.live.ts'],
    reporters: ['verbose'],
    globalSetup: 'e2e/support/ocr-models.ts',
    testTimeout: 600_000,
    hookTimeout: 1_800_000,
  },
})
