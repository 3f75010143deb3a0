import { constants } from 'node:fs'
import { copyFile, lstat, mkdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Mount } from '../agent/environment.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import { ifExists } from '../platform/files.ts'
import type { Plan } from './plan.ts'

export async function checkOnlyFile(name: string, mount?: Mount): Promise<void> {
  if (!mount) throw new InputError('bad-request', `No folder is named for the file ${name}.`, 'Name its folder.')
  if (mount.access === 'read-write') {
    const message = 'A bot that is given one file works on a copy of it, so it cannot change the folder directly.'
    throw new InputError(
      'access-unsupported',
      message,
      'Give it review access (--access review), then apply its changes.',
    )
  }
  const file = join(mount.hostPath, name)
  if (basename(file) !== name || !(await ifExists(lstat(file)))?.isFile()) {
    throw new InputError('missing-item', `There is no file at ${file}.`, 'It may have been moved or renamed.')
  }
}

/** Gives the sandbox a folder that holds only a copy of the file. Changes are still recorded against the real one. */
export async function narrowToFile(plan: Plan, stateFolder: string): Promise<Plan> {
  const { onlyFile } = plan.setup.request
  const { mount } = plan.spec
  if (onlyFile === undefined || !mount) return plan
  const hostPath = join(stateFolder, 'only-file')
  await mkdir(hostPath)
  await copyFile(join(mount.hostPath, onlyFile), join(hostPath, onlyFile), constants.COPYFILE_FICLONE).catch(
    (error: unknown) => {
      throw new InputError(
        'unreadable-item',
        `${onlyFile} cannot be copied: ${messageOf(error)}`,
        'Check its permissions.',
      )
    },
  )
  return { ...plan, spec: { ...plan.spec, mount: { ...mount, hostPath } } }
}
