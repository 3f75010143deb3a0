import { join } from 'node:path'
import { defineConfig } from 'playwright/test'

export default defineConfig({
  testDir: 'e2e/window',
  testMatch: '*.spec.ts',
  // In full, since the configs of other folders extend this one.
  globalSetup: join(import.meta.dirname, 'e2e', 'support', 'ocr-models.ts'),
  // Windows on one display take the focus from each other.
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
  // The first run on an engine builds the sandbox image.
  timeout: 420_000,
  expect: { timeout: 20_000 },
})
