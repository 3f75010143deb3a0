import { defineConfig } from 'playwright/test'
import { shared } from '../../playwright.config.ts'

export default defineConfig(shared, {
  testDir: '.',
  // An install from git fetches every development package, and builds.
  timeout: 1_200_000,
  use: { actionTimeout: 60_000 },
})
