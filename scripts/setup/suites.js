import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, relative } from 'node:path'
import { handOver, root } from './shell.js'

const TIMES = 'test-results/times.txt'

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
      times: json.testResults.map(({ name, startTime, endTime }) => ({ file: name, ms: endTime - startTime })),
    }),
  )
}

export function runPlaywright(args = [], variables = {}) {
  const command = [process.execPath, 'node_modules/playwright/cli.js', 'test', '--reporter=list,json', ...args]
  return runSuite(
    (file) => ({ command, variables: { ...variables, PLAYWRIGHT_JSON_OUTPUT_FILE: file } }),
    ({ stats, config, suites }) => ({
      passed: stats.expected,
      failed: stats.unexpected + stats.flaky,
      skipped: stats.skipped,
      times: suites.map((suite) => ({ file: join(config.rootDir, suite.file), ms: durationOf(suite) })),
    }),
  )
}

function durationOf({ specs, suites = [] }) {
  const results = specs.flatMap(({ tests }) => tests).flatMap((test) => test.results)
  return [...results.map(({ duration }) => duration), ...suites.map(durationOf)].reduce((sum, ms) => sum + ms, 0)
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

function recordTimes(times) {
  if (times.length === 0) return
  const lines = times
    .sort((a, b) => b.ms - a.ms)
    .map(({ file, ms }) => `${(ms / 1000).toFixed(1).padStart(6)} s  ${relative(root, file)}`)
  mkdirSync(join(root, 'test-results'), { recursive: true })
  writeFileSync(join(root, TIMES), `${lines.join('\n')}\n`)
  console.log(`\nThe slowest files (${TIMES} has all):\n${lines.slice(0, 10).join('\n')}`)
}

/** Prints the last line, and gives the exit status. */
export function report(suites, reasons) {
  const total = (key) => suites.reduce((sum, suite) => sum + suite[key], 0)
  let [failed, skipped] = [total('failed'), total('skipped')]
  recordTimes(suites.flatMap(({ times = [] }) => times))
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
