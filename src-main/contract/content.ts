import type { Problem } from './errors.ts'

export interface Skill {
  name: string
  description: string
  body: string
  /** Its SKILL.md. All else in that folder is its companion files. */
  file: string
}

/** Below the prompts folder. */
export const PROMPT_PATH = /^(main_agent_system|compact|(policies|channels)\/[^\\/.][^\\/]*)\.md$/

export interface PromptFile {
  path: string
  text: string
}

export interface Content {
  prompts: PromptFile[]
  skills: Skill[]
  broken: { file: string; problem: Problem }[]
}
