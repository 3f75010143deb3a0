import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { hasDisplay, onADisplay } from './setup/display.js'
import { findElectron } from './setup/electron-runtime.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { handOver, hasProgram, root, runScript } from './setup/shell.js'

const mayNotSkip = process.env.BOTYARD_TEST_NO_SKIP === '1'

await runScript(async () => {
  installIfNeeded()
  buildIfNeeded()

  const noDocker = await whyNoDocker()
  const noWindow = whyNoWindow()
  const reasons = [
    noDocker && `Tests that need Docker are skipped: ${noDocker}`,
    noWindow && `Tests of the window are skipped: ${noWindow}`,
  ].filter(Boolean)
  if (noDocker) process.env.BOTYARD_TEST_SKIP_DOCKER = '1'
  if (noWindow) process.env.BOTYARD_TEST_SKIP_WINDOW = '1'

  const reports = mkdtempSync(join(tmpdir(), 'botyard-reports-'))
  try {
    const vitest = await runVitest(join(reports, 'vitest.json'))
    const playwright = await runPlaywright(join(reports, 'playwright.json'))
    return report([vitest, playwright], reasons)
  } finally {
    rmSync(reports, { recursive: true, force: true })
  }
})

async function whyNoDocker() {
  const { default: Docker } = await import('dockerode')
  try {
    await new Docker({ timeout: 10_000 }).ping()
  } catch (error) {
    return `no engine answers (${error.message}).`
  }
}

function whyNoWindow() {
  if (!hasDisplay() && !hasProgram('xvfb-run')) return 'there is no display, and xvfb-run is not installed.'
  try {
    process.env.BOTYARD_TEST_ELECTRON = findElectron()
  } catch (error) {
    return error.message
  }
}

function runVitest(file) {
  const args = ['run', '--reporter=default', '--reporter=json', `--outputFile.json=${file}`]
  return runSuite([process.execPath, 'node_modules/vitest/vitest.mjs', ...args], file, (json) => ({
    passed: json.numPassedTests,
    failed: json.numFailedTests,
    skipped: json.numPendingTests + json.numTodoTests,
  }))
}

function runPlaywright(file) {
  process.env.PLAYWRIGHT_JSON_OUTPUT_FILE = file
  const command = onADisplay([process.execPath, 'node_modules/playwright/cli.js', 'test', '--reporter=list,json'])
  return runSuite(command, file, ({ stats }) => ({
    passed: stats.expected,
    failed: stats.unexpected + stats.flaky,
    skipped: stats.skipped,
  }))
}

async function runSuite([program, ...args], reportFile, count) {
  const status = await handOver(program, args, { cwd: root })
  if (status === 130 || status === 143) throw new Error('The tests were interrupted.')
  const counts = existsSync(reportFile)
    ? count(JSON.parse(readFileSync(reportFile, 'utf8')))
    : { passed: 0, failed: 0, skipped: 0 }
  // A runner can fail with no failing test, as when a file does not load.
  return status === 0 ? counts : { ...counts, failed: Math.max(counts.failed, 1) }
}

function report(suites, reasons) {
  const total = (key) => suites.reduce((sum, suite) => sum + suite[key], 0)
  let [failed, skipped] = [total('failed'), total('skipped')]
  console.log()
  for (const reason of reasons) console.log(reason)
  if (mayNotSkip && skipped > 0) {
    console.log(`BOTYARD_TEST_NO_SKIP is set, so ${skipped} skipped tests count as failed.`)
    failed += skipped
    skipped = 0
  }
  console.log(`${total('passed')} passed, ${failed} failed, ${skipped} skipped`)
  return failed > 0 ? 1 : 0
}
