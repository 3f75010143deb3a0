import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['e2e/platforms/*.platform.ts'],
    globalSetup: 'e2e/support/ocr-models.ts',
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
})
