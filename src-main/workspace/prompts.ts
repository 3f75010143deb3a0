import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Config } from '../contract/config.ts'
import { PROMPT_PATH, type PromptFile } from '../contract/content.ts'
import { toProblem, type Listing } from '../contract/errors.ts'
import { namesIn, readUserText } from '../platform/files.ts'
import type { ConfigSource } from './config-file.ts'

export const MAIN_PROMPT = 'main_agent_system.md'

/** The prompt pack. Every call reads the disk, so edits apply at once. */
export class Prompts {
  constructor(private readonly workspace: ConfigSource) {}

  /** By name within each folder. A broken file is reported and the rest load. */
  async list(config: Config): Promise<Listing<PromptFile>> {
    const listing: Listing<PromptFile> = { items: [], broken: [] }
    const report = (file: string) => (error: unknown) => void listing.broken.push({ file, problem: toProblem(error) })
    const paths = [MAIN_PROMPT, 'compact.md']
    for (const folder of ['policies', 'channels']) {
      const place = this.fileOf(folder, config)
      const names = (await namesIn(place).catch(report(place))) ?? []
      paths.push(...names.sort().map((name) => `${folder}/${name}`))
    }
    for (const path of paths.filter((path) => PROMPT_PATH.test(path))) {
      const file = this.fileOf(path, config)
      const isNamed = path === MAIN_PROMPT && config.llm.system_prompt_file
      const text = isNamed || existsSync(file) ? await readUserText(file).catch(report(file)) : undefined
      if (text !== undefined) listing.items.push({ path, text })
    }
    return listing
  }

  /** Empty text moves the file to the trash. */
  async save(path: string, text: string, basedOn: string): Promise<void> {
    const { files } = this.workspace
    const file = this.fileOf(path, await this.workspace.config())
    if (text.trim()) await files.save(file, text.replace(/\n?$/, '\n'), basedOn)
    else if (existsSync(file)) await files.discard(file)
  }

  private fileOf(path: string, { llm }: Config): string {
    const named = path === MAIN_PROMPT && llm.system_prompt_file
    return this.workspace.besideConfig(named || join(llm.prompts_dir, path))
  }
}
