import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createJiti } from 'jiti'
import { root } from './setup/shell.js'

// The schemas and the commands are TypeScript.
const { referencePages } = await createJiti(import.meta.url).import('./reference/pages.js')
for (const [page, text] of Object.entries(await referencePages())) writeFileSync(join(root, page), text)
