import { existsSync } from 'node:fs'
import { shell } from 'electron'
import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'
import { askConsentIn, confirm } from '../questions.ts'
import { confirmSecret } from './mcp.ts'

export function settingsHandlers({ engine, picked }: Context): Handlers<'settings'> {
  const { workspace, sandboxes } = engine
  return {
    async 'settings.config'() {
      const { config, warnings, mistake } = await workspace.loadConfig()
      if (mistake) throw mistake
      const { kind, memory_mb, cpus, processes } = config.sandbox
      return { sandbox: { kind, memory_mb, cpus, processes }, warnings }
    },
    async 'settings.showConfig'() {
      if (existsSync(workspace.configFile)) shell.showItemInFolder(workspace.configFile)
      else await shell.openPath(workspace.home)
    },
    'settings.setSandbox': (settings) =>
      workspace.editConfig(() => Object.entries(settings).map(([key, value]) => ({ path: ['sandbox', key], value }))),
    'settings.docker': () => sandboxes.dockerState(),
    'settings.images': () => sandboxes.images(),
    'settings.pruneImages': ({ unusedForDays }) => sandboxes.pruneImages(unusedForDays),

    'settings.vault': async () => (await workspace.vault()).state(),
    'settings.protectVault': async ({ passphrase }) => (await workspace.vault()).protect(passphrase),
    'settings.unlockVault': async ({ passphrase }) => (await workspace.vault()).unlock(passphrase),
    'settings.keepKeysInMemory': async () => (await workspace.vault()).keepInMemory(),
    async 'settings.resetVault'(_input, window) {
      const agreed = await confirm(window, {
        message: 'Start afresh, with no saved keys?',
        detail: "You will have to enter each key and secret again. The old vault is moved to the workspace's trash.",
        yes: 'Start afresh',
      })
      if (agreed) await (await workspace.vault()).reset()
    },
    'settings.secrets': () => workspace.secrets(),
    async 'settings.setSecret'({ name, value }, window) {
      await confirmSecret(engine, window, name)
      await (await workspace.vault()).set({ kind: 'secret', name }, value)
    },
    'settings.clearSecret': async ({ name }) => void (await (await workspace.vault()).clear({ kind: 'secret', name })),

    'settings.firstRunIsDismissed': async () => (await workspace.firstRun()).isDismissed(),
    'settings.dismissFirstRun': async () => (await workspace.firstRun()).dismiss(),
    'settings.runSample': async (_input, window) =>
      (await workspace.firstRun()).startSample(async (request) => {
        picked.add(request.folder)
        return { runId: (await engine.startRun(request, askConsentIn(window))).id }
      }),
  }
}
