import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { shell } from 'electron'
import { isUnconfined } from '../../common/sandbox-kinds.ts'
import type { ConfigEdit } from '../../contract/config.ts'
import { FirstRun } from '../../workspace/first-run.ts'
import { askForPaths } from '../file-dialogs.ts'
import type { Handlers } from '../ipc.ts'
import { confirm, controlsIn, defaultPlaceQuestion } from '../questions.ts'
import type { Context } from './context.ts'
import { confirmSecret } from './mcp.ts'

const PASSPHRASE = 'SSH_KEY_PASSPHRASE'

const HOST_FILES = {
  ssh: { key: 'key_file', title: 'Choose your private key', folder: '.ssh' },
  kubernetes: { key: 'kubeconfig', title: 'Choose a kubeconfig that you trust', folder: '.kube' },
}

function editsIn(table: string[], changes: Record<string, ConfigEdit['value'] | null>): ConfigEdit[] {
  return Object.entries(changes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ path: [...table, key], value: value ?? undefined }))
}

export function settingsHandlers({ engine, picked }: Context): Handlers<'settings'> {
  const { workspace, sandboxes } = engine
  const firstRun = new FirstRun(workspace.home, workspace.files)
  return {
    async 'settings.config'() {
      const { config, warnings, mistake } = await workspace.loadConfig()
      if (mistake) throw mistake
      const { kind, memory_mb, cpus, processes, max_write_mb, kubernetes } = config.sandbox
      const { host, port, user, key_file, passphrase } = config.sandbox.ssh
      const ssh = { host, port, user, key_file, hasPassphrase: passphrase !== undefined }
      return { sandbox: { kind, memory_mb, cpus, processes, max_write_mb }, hosts: { ssh, kubernetes }, warnings }
    },
    async 'settings.showConfig'() {
      if (existsSync(workspace.configFile)) shell.showItemInFolder(workspace.configFile)
      else await shell.openPath(workspace.home)
    },
    async 'settings.setSandbox'(settings, window) {
      if (settings.kind && isUnconfined(settings.kind) && !(await confirm(window, defaultPlaceQuestion(settings.kind))))
        return
      await workspace.editConfig(() => editsIn(['sandbox'], settings))
    },
    async 'settings.setSsh'({ passphrase, ...address }) {
      const table = ['sandbox', 'ssh']
      const edits = editsIn(table, address)
      const label = { kind: 'secret', name: PASSPHRASE } as const
      if (passphrase) await (await workspace.vault()).set(label, passphrase)
      if (passphrase !== undefined)
        edits.push({ path: [...table, 'passphrase'], secret: passphrase ? PASSPHRASE : undefined })
      await workspace.editConfig(() => edits)
      if (passphrase === null) await (await workspace.vault()).clear(label)
    },
    'settings.setKubernetes': (changes) => workspace.editConfig(() => editsIn(['sandbox', 'kubernetes'], changes)),
    // Not through `picked`, which also holds files that were chosen only for a bot to read.
    async 'settings.pickHostFile'({ kind }, window) {
      const { key, title, folder } = HOST_FILES[kind]
      const defaultPath = join(homedir(), folder)
      const [file] = await askForPaths(window, { title, defaultPath, properties: ['openFile', 'showHiddenFiles'] })
      if (file) await workspace.editConfig(() => editsIn(['sandbox', kind], { [key]: file }))
    },
    'settings.clearHostFile': ({ kind }) =>
      workspace.editConfig(() => [{ path: ['sandbox', kind, HOST_FILES[kind].key] }]),
    'settings.testHost': ({ kind }) => sandboxes.hostState(kind),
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

    'settings.firstRunIsDismissed': () => firstRun.isDismissed(),
    'settings.dismissFirstRun': () => firstRun.dismiss(),
    async 'settings.copySample'({ sample }) {
      const folder = await firstRun.copySample(sample)
      picked.add(folder)
      return folder
    },
    'settings.runSample': (_input, window) =>
      firstRun.startSample(async (request, folder) => {
        picked.add(folder)
        return { runId: (await engine.runs.start(request, controlsIn(window))).id }
      }),
  }
}
