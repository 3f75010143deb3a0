import { expect, test } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { mayUse, needsApproval, planRun } from '../runs/plan.ts'
import { Workspace } from './workspace.ts'

const TOOLS = ['shell', 'edit_file', 'delegate', 'memory']

function planWith(settings: string, config = '') {
  const home = scratchFolder({ 'agents/mine.md': `---\n${settings}\n---\n`, 'config.toml': config })
  return planRun(new Workspace(home), { bot: 'mine', task: 'Go' })
}

test.each([
  ['tools_allow: [python_exec]', '', ['shell']],
  ['tools_allow: [read_file]', '', ['shell']],
  ['tools_allow: ["invoke_*", kv_memory]', '', ['delegate', 'memory']],
  ['tools_deny: [bash, filesystem]', '', ['delegate', 'memory']],
  ['tools_deny: [python_exec, read_file]', '', TOOLS],
  ['', '[tools.bash]\nenabled = false', ['edit_file', 'delegate', 'memory']],
  ['', '[tools.bash]\nenabled = false\n[tools.python_exec]\nenabled = true', TOOLS],
  ['', '[tools.bash]\nenabled = false\n[tools.shell]\nenabled = true', TOOLS],
])('MiniBot’s %j with the config %j leaves %j', async (settings, config, left) => {
  const plan = await planWith(settings, config)
  expect(TOOLS.filter((tool) => mayUse(plan, tool))).toEqual(left)
})

test('approval for any of MiniBot’s names for a tool is approval for that tool', async () => {
  const plan = await planWith('', '[tools.approval]\nrequire_approval = ["python_*", "apply_patch"]')
  expect(TOOLS.filter((tool) => needsApproval(plan, tool))).toEqual(['shell', 'edit_file'])
})

test('the document tools are no way around what holds back edit_file or read_form', async () => {
  const tools = ['read_document', 'write_document', 'edit_workbook']
  const left = async (...given) => tools.filter(mayUse.bind(null, await planWith(...given)))
  expect(await left('tools_deny: [filesystem]')).toEqual(['read_document'])
  expect(await left('', '[tools.read_form]\nenabled = false')).toEqual(['write_document', 'edit_workbook'])
  expect(await left('tools_allow: [edit_workbook]')).toEqual(['edit_workbook'])
  const asking = await planWith('', '[tools.approval]\nrequire_approval = ["edit_file"]')
  expect(tools.filter((tool) => needsApproval(asking, tool))).toEqual(['write_document', 'edit_workbook'])
})
