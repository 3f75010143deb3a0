import { constants } from 'node:fs'
import { cp, lstat, mkdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Mount } from '../agent/environment.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import { ifExists } from '../platform/files.ts'
import type { Plan } from './plan.ts'

export async function checkOnlyFile(name: string, mount?: Mount): Promise<void> {
  if (!mount) throw new InputError('bad-request', `No folder is named for the file ${name}.`, 'Name its folder.')
  const file = join(mount.hostPath, name)
  if (basename(file) !== name || !(await ifExists(lstat(file)))?.isFile()) {
    throw new InputError('missing-item', `There is no file at ${file}.`, 'It may have been moved or renamed.')
  }
}

/**
 * Gives the sandbox a folder that holds only a copy of the file. Changes are recorded against the real one, and under
 * `read-write` they are applied when the run ends.
 */
export async function narrowToFile(plan: Plan, stateFolder: string): Promise<Plan> {
  const { onlyFile } = plan.setup.request
  const { mount } = plan.spec
  if (onlyFile === undefined || !mount) return plan
  const hostPath = join(stateFolder, 'only-file')
  await mkdir(hostPath)
  const options = { mode: constants.COPYFILE_FICLONE, preserveTimestamps: true }
  await cp(join(mount.hostPath, onlyFile), join(hostPath, onlyFile), options).catch((error: unknown) => {
    throw new InputError(
      'unreadable-item',
      `${onlyFile} cannot be copied: ${messageOf(error)}`,
      'Check its permissions.',
    )
  })
  const access = mount.access === 'read-write' ? 'auto-apply' : mount.access
  return { ...plan, setup: { ...plan.setup, access }, spec: { ...plan.spec, mount: { ...mount, hostPath, access } } }
}
