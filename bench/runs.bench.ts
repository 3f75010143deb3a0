import { join } from 'node:path'
import { _electron, type Page } from 'playwright'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { commands } from '../e2e/support/cli.ts'
import { baseImage, ensureBaseImage } from '../e2e/support/docker.ts'
import { startModelServer } from '../e2e/support/model-server.ts'
import { storeRun } from '../e2e/support/stored-runs.ts'
import { createTestWorkspace, variablesFor } from '../e2e/support/test-workspace.ts'
import { electronFlags, findElectron } from '../scripts/setup/electron-runtime.js'
import { root } from '../scripts/setup/shell.js'
import { openEngine } from '../src-main/engine.ts'
import { exportResults } from '../src-main/forms/export/export.ts'
import { idFrom } from '../src-main/forms/inbox/store.ts'
import { median, medians, report, timed } from './figures.ts'

const PATIENCE = { timeout: 600_000 }

beforeAll(ensureBaseImage)

async function appWith(script = commands()) {
  const [workspace, model] = await Promise.all([createTestWorkspace(), startModelServer(script)])
  onTestFinished(() => Promise.all([workspace.remove(), model.close()]))
  await workspace.configure({
    llm: { provider: 'openai', model: 'scripted', max_tool_iterations: 1001 },
    runtime: { agent_timeout_seconds: 800 },
    sandbox: { image: baseImage },
  })
  async function open() {
    const { ELECTRON_RUN_AS_NODE, ...env } = process.env
    const app = await _electron.launch({
      executablePath: (process.env.BOTYARD_TEST_ELECTRON ??= findElectron()),
      args: [root, ...electronFlags],
      env: { ...env, ...model.env, ...variablesFor(workspace.home) },
    })
    onTestFinished(() => app.close())
    const page = await app.firstWindow()
    await page.getByRole('navigation').waitFor()
    return { app, page }
  }
  return { home: workspace.home, open }
}

const runsEntry = (page: Page) => page.getByRole('navigation').getByRole('button', { name: 'Runs' })

/** Has `watch` in place in the page, then runs the script in Docker to its end. */
async function watchRun(script, watch: () => void) {
  const { home, open } = await appWith(script)
  storeRun(home, 0)
  const { page } = await open()
  await runsEntry(page).click()
  await page.getByText('Finished in').waitFor()
  // Playwright's own selectors would be the longest tasks in the page.
  const until = (text) =>
    page.waitForFunction((text) => document.body.textContent.includes(text), text, { ...PATIENCE, polling: 500 })
  // The first wait loads Playwright's own script into the page.
  await until('Finished in')
  await page.evaluate(watch)
  await page.getByRole('button', { name: 'Run again' }).click()
  await until('The end.')
  return page
}

const thenEnd =
  (list: string[]) =>
  ({ turn }) =>
    turn < list.length ? { text: `Now for **part ${turn}**.`, command: list[turn] } : { text: 'The end.' }

test('output on screen', async () => {
  const lines = 100
  // The sandbox shares this machine's clock.
  const command = `sleep 1; for n in $(seq ${lines}); do echo "at $(date +%s%3N)."; sleep 0.093; done`
  const page = await watchRun(thenEnd([command]), () => {
    const delays = (globalThis.delays = new Map())
    new MutationObserver(() => {
      const stamps = document.querySelector('.xterm-rows')?.textContent.match(/\d{13}(?=\.)/g) ?? []
      // xterm draws in an animation frame, so a task posted now runs once that frame is painted.
      setTimeout(() => stamps.forEach((stamp) => delays.has(stamp) || delays.set(stamp, Date.now() - stamp)))
    }).observe(document.body, { childList: true, subtree: true })
  })
  const delays = await page.evaluate(() => [...globalThis.delays.values()].sort((a, b) => a - b))
  expect(delays).toHaveLength(lines)
  report({ name: 'Output on screen, median', value: median(delays), atMost: 50 })
  report({ name: 'Output on screen, 95th percentile', value: delays[lines * 0.95 - 1], atMost: 50 })
})

/** Keeps the longest that a timer waited, which can span many tasks, and in a page the tasks of 50 ms or more. */
function watchTasks() {
  let last = performance.now()
  globalThis.longestWait = 0
  setInterval(() => {
    globalThis.longestWait = Math.max(globalThis.longestWait, performance.now() - last)
    last = performance.now()
  }, 4)
  if (!globalThis.document) return
  const tasks = (globalThis.longTasks = [])
  new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: 'longtask' })
}

/** Ends with a long task of its own, so that an observer that sees nothing cannot pass. */
async function tasksSoFar() {
  const [end, longestWait] = [performance.now(), globalThis.longestWait]
  await new Promise((later) => setTimeout(later, 20))
  for (const start = performance.now(); performance.now() - start < 60;);
  while (!globalThis.longTasks.some(({ startTime }) => startTime > end)) await new Promise(requestAnimationFrame)
  const durations = globalThis.longTasks.filter(({ startTime }) => startTime <= end).map(({ duration }) => duration)
  return { longestWait, durations }
}

const output = (bytes: number) =>
  `yes $'\\e[32mok\\e[0m a line of output, about as long as those of a build' | head -c ${bytes}`

test.for([
  ['50 MB from one command', [output(50e6)], 1e6],
  ['50 MB from 50 commands', Array(50).fill(output(1e6)), 16e6],
  ['1,000 steps', Array.from({ length: 1000 }, (_, step) => `echo step ${step}`), 1e4],
])('the longest task, %s', async ([name, list, leastShown]) => {
  const page = await watchRun(thenEnd(list), watchTasks)
  await page.waitForFunction(() => new Promise((idle) => requestIdleCallback(() => idle(true))))
  const { longestWait, durations } = await page.evaluate(tasksSoFar)
  const { terminal, terminalOffset } = await page.evaluate(async () => {
    const { value } = await botyard.call('runs.search', { limit: 1 })
    return (await botyard.call('runs.read', { runId: value.conversations[0].lastId })).value
  })
  expect(terminalOffset + terminal.length).toBeGreaterThan(leastShown)
  console.log(`Tasks of 50 ms or more: ${durations.length}. A timer waited up to ${Math.round(longestWait)} ms.`)
  report({ name: `Longest renderer task, ${name}`, value: Math.max(50, ...durations), atMost: 100 })
})

test('a history of 10,000 runs', async () => {
  const { home, open } = await appWith()
  for (let minute = 0; minute < 10_000; minute++) storeRun(home, minute, { task: `Task ${minute}.`, steps: 5 })
  // A real run leaves its summary when it ends.
  expect(await openEngine(home).runs.history.summaries()).toHaveLength(10_000)

  const samples = { opening: [], blocked: [] }
  for (let round = 0; round < 5; round++) {
    const { app, page } = await open()
    await page.waitForTimeout(1500)
    samples.opening.push(
      await runsEntry(page).evaluate(async (entry) => {
        const start = performance.now()
        entry.click()
        const shows = (selector, text) => document.querySelector(selector)?.textContent.includes(text)
        while (!shows('[role=listbox]', 'Task 9999.') || !shows('[aria-label=Steps]:not([role=meter])', 'Finished'))
          await new Promise(requestAnimationFrame)
        await new Promise((painted) => setTimeout(painted))
        return performance.now() - start
      }),
    )
    await app.evaluate(watchTasks)
    await page.getByRole('searchbox', { name: 'Search runs' }).fill('task 0. 20260105-0900')
    await page.getByRole('option', { name: 'Task 0.' }).waitFor()
    samples.blocked.push(await app.evaluate(() => globalThis.longestWait))
    await app.close()
  }
  report({ name: 'A history of 10,000 runs opens, with the newest shown', value: median(samples.opening), atMost: 500 })
  report({ name: 'Longest main-process task while searching them', value: median(samples.blocked), atMost: 100 })
})

test('5,000 documents', async () => {
  const { home, open } = await appWith()
  const engine = openEngine(home)
  const path = join(root, 'resources', 'samples', 'forms', 'supplier-northfield.jpg')
  const read = await (await engine.forms()).read(path)
  const { store } = await engine.inbox()
  const ids = Array.from({ length: 5000 }, (_, index) => idFrom(index))
  const documentOf = (index: number) => {
    const fields = read.fields.with(0, { ...read.fields[0], value: `Supplier ${index}`, confidence: 50 })
    return { path, addedAt: index, revision: 1, reading: { result: { ...read, fields }, leftOver: [] } }
  }
  await store.put(ids.map((id, index) => [id, documentOf(index)]))
  const exporting = (count: number) => async () => {
    const results = await store.resultsOf(ids.slice(0, count))
    return (await timed(() => exportResults(results, 'xlsx'))) / count
  }
  const { few, many } = await medians(3, { few: exporting(500), many: exporting(5000) })
  report({ name: 'Time for a row of a workbook of 5,000, against one of 500', value: many, baseline: few, atMost: 1.5 })
  await engine.close()

  const samples = { list: [], table: [], queue: [] }
  for (let round = 0; round < 3; round++) {
    const { app, page } = await open()
    const shown = async (selector: string, entry?: string) => {
      const button = entry && (await page.getByRole('button', { name: entry }).elementHandle())
      return page.evaluate(
        async ([selector, button]) => {
          // The list is timed from the start of the page.
          const start = button ? performance.now() : 0
          button?.click()
          while (!document.querySelector(selector)) await new Promise(requestAnimationFrame)
          return performance.now() - start
        },
        [selector, button],
      )
    }
    samples.list.push(await shown('[aria-label=Files] [role=option]'))
    samples.table.push(await shown('[role=gridcell]', 'Table of results'))
    samples.queue.push(await shown('[aria-label="The value to check"] input', 'Check values'))
    await app.close()
  }
  for (const [name, times] of Object.entries(samples)) {
    report({ name: `With 5,000 documents, the ${name} opens`, value: median(times), atMost: 1000 })
  }
})
