import { dirname } from 'node:path'
import { isSwitchedOn, ownTools } from '../../contract/tool-rules.ts'
import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'

export function contentHandlers({ engine: { workspace }, picked }: Context): Handlers<'content'> {
  const { prompts, skills } = workspace
  return {
    async 'content.list'() {
      const content = await workspace.content(await workspace.config())
      const files = [...content.skills, ...content.broken].map(({ file }) => file)
      return { ...content, ownSkills: files.filter((file) => dirname(dirname(file)) === skills.ownFolder) }
    },
    'content.savePrompt': ({ path, text, basedOn }) => prompts.save(path, text, basedOn),
    'content.createSkill': ({ name, description, body }) => skills.create(name, description, body),
    'content.saveSkill': ({ file, basedOn, description, body }) => skills.save({ ...basedOn, file }, description, body),
    async 'content.importSkill'(_input, window) {
      const [folder] = await picked.pick(window, {
        title: 'Choose a folder that holds a SKILL.md',
        properties: ['openDirectory'],
      })
      if (folder) await skills.import(folder)
    },
    'content.removeSkill': ({ file }) => skills.remove(file),

    async 'content.rules'() {
      const { llm, runtime, tools } = await workspace.config()
      return {
        maxIterations: llm.max_tool_iterations,
        timeoutSeconds: runtime.agent_timeout_seconds,
        commandTimeoutSeconds: runtime.command_timeout_seconds,
        approvalTimeoutSeconds: tools.approval.timeout_seconds,
        requireApproval: tools.approval.require_approval,
        switchedOn: Object.fromEntries(Object.keys(ownTools).map((tool) => [tool, isSwitchedOn(tools, tool)])),
      }
    },
    'content.setRules': ({ switchedOn = {}, ...rules }) =>
      workspace.editConfig(() =>
        [
          { path: ['llm', 'max_tool_iterations'], value: rules.maxIterations },
          { path: ['runtime', 'agent_timeout_seconds'], value: rules.timeoutSeconds },
          { path: ['runtime', 'command_timeout_seconds'], value: rules.commandTimeoutSeconds },
          { path: ['tools', 'approval', 'timeout_seconds'], value: rules.approvalTimeoutSeconds },
          { path: ['tools', 'approval', 'require_approval'], value: rules.requireApproval },
          ...Object.entries(switchedOn).map(([tool, value]) => ({ path: ['tools', tool, 'enabled'], value })),
        ].filter(({ value }) => value !== undefined),
      ),
  }
}
