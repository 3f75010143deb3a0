import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { planRun } from '../runs/plan.ts'
import { BotEditor } from './bot-editor.ts'
import { Workspace } from './workspace.ts'

test('a built-in bot runs with every edit on screen, and nothing is written for that', async () => {
  const workspace = new Workspace(scratchFolder({}))
  const editor = new BotEditor(workspace)
  const settings = { allow_secrets_in: ['.env'], max_cost_usd: 0.5, guard_off: ['git-clean'], delegates: ['reading'] }

  const request = await editor.requestFor(await editor.listed('writing'), { ...settings, prompt: 'Be brief.' })
  const plan = await planRun(workspace, { ...request, task: 'Go' })

  expect(plan).toMatchObject({ settings, bot: { id: 'writing', prompt: 'Be brief.' } })
  expect(readdirSync(workspace.home)).toEqual([])
})
