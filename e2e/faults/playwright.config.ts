import { defineConfig } from 'playwright/test'
import windowTests from '../../playwright.config.ts'

export default defineConfig(windowTests, { testDir: '.', outputDir: '../../test-results' })
