import { join } from 'node:path'
import { defineConfig } from 'playwright/test'

/** What the configs of other folders extend. */
export const shared = defineConfig({
  testMatch: '*.spec.ts',
  globalSetup: join(import.meta.dirname, 'e2e', 'support', 'ocr-models.ts'),
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
  // The first run on an engine builds the sandbox image.
  timeout: 420_000,
  expect: { timeout: 20_000 },
})

const hasDisplay = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY

export default defineConfig(shared, {
  testDir: 'e2e/window',
  // Windows on one display take the focus from each other. Where there is none, each worker starts its own.
  workers: hasDisplay ? 1 : 2,
  projects: [
    // `npm test` runs this before all else, so the other tests find the image that it builds.
    { name: 'walkthrough', testMatch: 'walkthrough.spec.ts', outputDir: 'test-results/walkthrough' },
    { name: 'window', testIgnore: 'walkthrough.spec.ts', outputDir: 'test-results/window' },
  ],
})
