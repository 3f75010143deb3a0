import { commandsPage } from './commands.js'
import { settingsPage } from './settings.js'

const NOTICE = '<!-- Written by `npm run reference`. -->\n\n'

export async function referencePages() {
  return {
    'docs/reference/commands.md': NOTICE + (await commandsPage()),
    'docs/reference/settings.md': NOTICE + settingsPage(),
  }
}
