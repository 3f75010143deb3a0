import type { BrokenFile } from './errors.ts'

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
  broken: BrokenFile[]
}

/** Botyard's own tools, with what each does. */
export const ownTools = {
  shell: 'Run commands in the sandbox',
  edit_file: 'Edit a file',
  read_form: 'Read a form',
  read_document: 'Read a document',
  write_document: 'Write a Word or Excel file',
  edit_workbook: 'Change cells of a workbook',
  view_image: 'Look at a picture',
  delegate: 'Hand work to another bot',
  activate_skill: 'Load a skill',
  memory: 'Keep notes between runs',
  schedule: 'Schedule a task',
}
export type OwnTool = keyof typeof ownTools
