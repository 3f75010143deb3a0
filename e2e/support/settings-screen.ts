import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import type { Page } from 'playwright/test'
import { root } from '../../scripts/setup/shell.js'
import { variablesFor } from './test-workspace.ts'
import { openScreen } from './window.ts'

/** Takes away the keys that the scripted server's variables would give. */
export const NO_KEYS = {
  OPENAI_API_KEY: '',
  ANTHROPIC_API_KEY: '',
  AZURE_OPENAI_API_KEY: '',
  OPENAI_COMPATIBLE_API_KEY: '',
}

export async function openSettings(page: Page, section: string) {
  await openScreen(page, 'Settings')
  await page
    .getByRole('region', { name: 'Settings' })
    .getByRole('button', { name: new RegExp(`^${section}`) })
    .click()
}

export async function openProvider(page: Page, title: string) {
  await openSettings(page, 'Models')
  const row = page.getByRole('region', { name: 'Providers' }).getByRole('button', { name: new RegExp(`^${title} `) })
  if ((await row.getAttribute('aria-expanded')) === 'false') await row.click()
  return page.getByRole('form', { name: title, exact: true })
}

export async function saveAndTest(page: Page, title: string, fields: Record<string, string>) {
  const form = await openProvider(page, title)
  for (const [label, value] of Object.entries(fields)) await form.getByLabel(label).fill(value)
  await form.getByRole('button', { name: /^(Save and test|Test connection)/ }).click()
  return form
}

/** The built command line, on the window's workspace. */
export async function botyard(home: string, env: object, ...args: string[]) {
  const options = { env: { ...process.env, ...variablesFor(home), ...env } }
  const child = spawn(process.execPath, [join(root, 'out/main/cli.js'), ...args], options)
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
  return { stdout, stderr, status }
}

export function filesHolding(folder: string, secret: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => readFileSync(file).includes(secret))
}
