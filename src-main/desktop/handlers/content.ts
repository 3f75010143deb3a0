import { dirname } from 'node:path'
import { matchesAny } from '../../common/names.ts'
import { isSwitchedOn } from '../../contract/config.ts'
import { ownTools } from '../../contract/content.ts'
import { withOwnNames } from '../../workspace/minibot-names.ts'
import type { Handlers } from '../ipc.ts'
import type { Context } from './context.ts'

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
      const title = 'Choose a folder that holds a SKILL.md'
      const [folder] = await picked.pick(window, { title, properties: ['openDirectory'] })
      if (folder) await skills.import(folder)
    },
    'content.removeSkill': ({ file }) => skills.remove(file),

    async 'content.rules'() {
      const { config, written } = await workspace.loadConfig()
      const { llm, runtime, tools } = written
      const patterns = withOwnNames(tools.approval.require_approval.filter((entry) => !(entry in ownTools)))
      return {
        maxIterations: llm.max_tool_iterations,
        timeoutSeconds: runtime.agent_timeout_seconds,
        commandTimeoutSeconds: runtime.command_timeout_seconds,
        approvalTimeoutSeconds: tools.approval.timeout_seconds,
        requireApproval: tools.approval.require_approval,
        switchedOn: Object.fromEntries(Object.keys(ownTools).map((tool) => [tool, isSwitchedOn(config, tool)])),
        askedByPattern: Object.keys(ownTools).filter((tool) => matchesAny(patterns, tool)),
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
