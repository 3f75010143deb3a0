import { chmodSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { storeRun } from '../../e2e/support/stored-runs.ts'
import { openEngine } from '../engine.ts'

test('two follow-ups of one run are two conversations, and deleting one keeps what they share', async () => {
  const home = scratchFolder()
  const first = storeRun(home, 0, { task: 'Start' })
  const left = storeRun(home, 1, { task: 'Go left', follows: first })
  const right = storeRun(home, 2, { task: 'Go right', follows: first })
  const { history } = openEngine(home).runs
  const found = async (text) => (await history.search({ text }, 10)).conversations.map(({ runIds }) => runIds)

  expect(await found('start')).toEqual([
    [first, right],
    [first, left],
  ])
  expect(await found('left start')).toEqual([[first, left]])
  await history.deleteConversation(left)
  expect(await history.conversation(first)).toMatchObject({ task: 'Start', runIds: [first, right] })
  await history.deleteConversation(right)
  expect(await found('')).toEqual([])
})

test('a damaged summary is made again, and a damaged log hides no other run', async () => {
  const home = scratchFolder()
  const [first, second, third] = [0, 1, 2].map((minute) => storeRun(home, minute))
  writeFileSync(join(home, 'runs', first, 'summary.json'), '{"version":1,"summ')
  writeFileSync(join(home, 'runs', second, 'events.jsonl'), 'not a log')
  const { history } = openEngine(home).runs

  expect(await history.search({}, 1)).toMatchObject({ conversations: [{ lastId: third }], more: true })
  expect(await history.search({}, 2)).toMatchObject({ conversations: [{}, { lastId: first }], more: false })
})

test("a transcript escapes a model's HTML and images, and leaves its code alone", async () => {
  const home = scratchFolder()
  const id = storeRun(home, 0, { result: '<b>hi</b> ![chart](c.png) `a < b`\n\n```html\n<p>\n```' })

  expect(await openEngine(home).runs.export(id, 'markdown')).toContain(
    '\\<b>hi\\</b> \\![chart](c.png) `a < b`\n\n```html\n<p>\n```',
  )
})

test('a run that another process adds to a long quiet history is listed', async () => {
  const home = scratchFolder()
  const first = storeRun(home, 0)
  const runs = openEngine(home).runs
  const now = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000)
  onTestFinished(() => now.mockRestore())
  expect(await runs.history.summaries()).toHaveLength(1)

  // Until the folder's time has moved on, as it would have in a real minute.
  const changedAt = () => statSync(join(home, 'runs')).ctimeMs
  for (const before = changedAt(); changedAt() === before;) chmodSync(join(home, 'runs'), 0o700)
  const second = storeRun(home, 1)
  expect((await runs.history.summaries()).map(({ id }) => id)).toEqual([second, first])
})
