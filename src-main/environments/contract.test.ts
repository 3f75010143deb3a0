import { beforeAll, describe } from 'vitest'
import { ensureBaseImage, skipDocker } from '../../e2e/support/docker.ts'
import { environmentContract } from '../../e2e/support/environment-contract.ts'
import { actAsUser, openBuiltin, openDocker } from '../../e2e/support/environments.ts'

const docker = { open: openDocker, needsDocker: true }
const copying = { ...docker, open: (spec, workspace) => openDocker({ ...spec, overlay: false }, workspace) }
const builtin = { open: openBuiltin, needsDocker: false, hasProcesses: false }

const environments = [
  { name: 'Docker', ...docker },
  { name: 'Docker, copying the folder', ...copying, foldersOnly: true },
  { name: 'Built-in', ...builtin },
  ...(process.getuid?.() === 0
    ? [
        { name: 'Docker as id 1000', ...docker, user: 1000 },
        { name: 'Docker as id 1000, copying the folder', ...copying, user: 1000, foldersOnly: true },
        { name: 'Built-in as id 1000', ...builtin, user: 1000 },
      ]
    : []),
]

for (const { name, needsDocker, user, ...subject } of environments) {
  describe.skipIf(needsDocker && skipDocker)(name, () => {
    if (needsDocker) beforeAll(ensureBaseImage)
    if (user) actAsUser(user, { needsDocker })
    environmentContract(subject)
  })
}
