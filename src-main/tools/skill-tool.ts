import { createReadStream } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import type { Entry } from '../agent/environment.ts'
import type { Tool } from '../agent/tool.ts'
import type { Skill } from '../contract/content.ts'
import { messageOf } from '../contract/errors.ts'
import { companionsOf, type Companion } from '../workspace/skills.ts'
import type { Sandbox } from './command-runner.ts'

const MAX_NAMED = 100

const input = z.object({ name: z.string().describe('A name from the list of skills.') })

export function skillTool({ environment }: Sandbox, skills: Skill[]): Tool<z.infer<typeof input>> {
  async function copyIn({ name, file }: Skill, signal: AbortSignal): Promise<string> {
    const companions = await companionsOf(dirname(file))
    if (companions.length === 0) return ''
    const wanted = `/tmp/skills/${name.replace(/[^\p{L}\p{N}_-]/gu, '-')}`
    await environment.receive(wanted, entriesOf(dirname(file), companions), signal)
    const place = environment.relocate?.(wanted) ?? wanted
    const named = companions.slice(0, MAX_NAMED).map(({ path }) => `${place}/${path}`)
    return `\n\nPaths in this skill start at ${place}. Its ${companions.length} files are there:\n${named.join('\n')}`
  }

  return {
    name: 'activate_skill',
    description: 'Returns the instructions of a skill, and copies its files into the sandbox.',
    input,
    summarize: ({ name }) => `activate_skill ${name}`,
    async run({ name }, signal) {
      const skill = skills.find((skill) => skill.name === name.trim())
      const names = skills.map(({ name }) => name).join(', ')
      if (!skill) return { status: 'failed', text: `There is no skill "${name}". You have: ${names}.` }
      try {
        return { status: 'ok', text: skill.body + (await copyIn(skill, signal)) }
      } catch (error) {
        signal.throwIfAborted()
        return { status: 'failed', text: `${skill.body}\n\n[Its files could not be copied: ${messageOf(error)}]` }
      }
    },
  }
}

// eslint-disable-next-line @typescript-eslint/require-await -- Each file is opened only when its turn comes.
async function* entriesOf(folder: string, companions: Companion[]): AsyncGenerator<Entry> {
  for (const { path, mode } of companions)
    yield { path, kind: 'file', mode, content: createReadStream(join(folder, path)) }
}
