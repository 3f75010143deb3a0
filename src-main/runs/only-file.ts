import { constants } from 'node:fs'
import { copyFile, lstat, mkdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Mount, Progress } from '../agent/environment.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import { ifExists } from '../platform/files.ts'
import type { Plan } from './plan.ts'
import type { Specialist } from './team.ts'

interface Team {
  plan: Plan
  reach: Specialist[]
}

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
export async function narrowToFile(team: Team, stateFolder: string, progress: Progress): Promise<Team> {
  const { plan, reach } = team
  const { onlyFile } = plan.setup.request
  const { mount } = plan.spec
  if (onlyFile === undefined || !mount) return team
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
  const appliesLater = mount.access === 'read-write'
  const access = appliesLater ? 'review' : mount.access
  const leftOut = reach.filter(({ plan }) => appliesLater && plan.bot.settings.access === 'review')
  for (const { plan } of leftOut) {
    progress.notice(
      'warning',
      `The bot "${plan.bot.id}" is left out, since its changes would be applied without review.`,
    )
  }
  const spec = { ...plan.spec, mount: { ...mount, hostPath, access } }
  return {
    plan: { ...plan, setup: { ...plan.setup, access }, spec, appliesLater },
    reach: reach.filter((specialist) => !leftOut.includes(specialist)),
  }
}
