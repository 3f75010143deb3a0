import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onADisplay } from './display.js'
import { handOver, root } from './shell.js'

const mayNotSkip = process.env.BOTYARD_TEST_NO_SKIP === '1'

const wasInterrupted = (status) => status === 130 || status === 143

export function runVitest(args = [], variables = {}) {
  const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--reporter=default', '--reporter=json']
  return runSuite(
    (file) => ({ command: [...vitest, `--outputFile.json=${file}`, ...args], variables }),
    (json) => ({
      passed: json.numPassedTests,
      failed: json.numFailedTests,
      skipped: json.numPendingTests + json.numTodoTests,
    }),
  )
}

export function runPlaywright(args = [], variables = {}) {
  const command = onADisplay([
    process.execPath,
    'node_modules/playwright/cli.js',
    'test',
    '--reporter=list,json',
    ...args,
  ])
  return runSuite(
    (file) => ({ command, variables: { ...variables, PLAYWRIGHT_JSON_OUTPUT_FILE: file } }),
    ({ stats }) => ({ passed: stats.expected, failed: stats.unexpected + stats.flaky, skipped: stats.skipped }),
  )
}

/** `reportingTo` gives the command that writes a JSON report to a file, and `count` reads that report. */
async function runSuite(reportingTo, count) {
  const folder = mkdtempSync(join(tmpdir(), 'botyard-reports-'))
  try {
    const file = join(folder, 'report.json')
    const { command, variables } = reportingTo(file)
    const status = await handOver(command[0], command.slice(1), { cwd: root, env: { ...process.env, ...variables } })
    if (wasInterrupted(status)) throw new Error('The tests were interrupted.')
    const counts = existsSync(file)
      ? count(JSON.parse(readFileSync(file, 'utf8')))
      : { passed: 0, failed: 0, skipped: 0 }
    // A runner can fail with no failing test, as when a file does not load.
    return status === 0 ? counts : { ...counts, failed: Math.max(counts.failed, 1) }
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

/** Prints the last line, and gives the exit status. */
export function report(suites, reasons) {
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
