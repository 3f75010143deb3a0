import { exec } from 'node:child_process'
import { promisify } from 'node:util'
import { root, say } from './shell.js'

/** Runs them in the background, and resolves to the output of each that failed. */
export async function startStaticChecks() {
  const failures = []
  for (const command of ['npm run typecheck', 'npm run lint']) {
    try {
      await promisify(exec)(command, { cwd: root, maxBuffer: Infinity })
      say(`"${command}" passed.`)
    } catch ({ stdout, stderr }) {
      say(`"${command}" failed. Its output follows the tests.`)
      failures.push(`"${command}" failed:\n${stdout}${stderr}`)
    }
  }
  return failures
}
