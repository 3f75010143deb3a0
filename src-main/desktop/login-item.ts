import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { app } from 'electron'
import { BotyardError, messageOf } from '../contract/errors.ts'

export const BACKGROUND_FLAG = '--background'

const isLinux = process.platform === 'linux'
const autostartFile = () =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart', 'botyard.desktop')
const launchArguments = () => [...(app.isPackaged ? [] : [app.getAppPath()]), BACKGROUND_FLAG]
/** Electron quotes them, though its docs say to. */
const loginItem = () => ({ args: launchArguments() })

/** macOS passes a login item no arguments. */
export function isBackgroundStart(): boolean {
  if (process.argv.includes(BACKGROUND_FLAG)) return true
  return process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin
}

export function startsAtLogin(): boolean {
  return isLinux ? existsSync(autostartFile()) : app.getLoginItemSettings(loginItem()).openAtLogin
}

export async function setStartsAtLogin(on: boolean): Promise<void> {
  if (!isLinux) return app.setLoginItemSettings({ openAtLogin: on, ...loginItem() })
  const file = autostartFile()
  const { APPIMAGE, BOTYARD_HOME } = process.env
  const command = [
    ...(BOTYARD_HOME ? ['env', `BOTYARD_HOME=${resolve(BOTYARD_HOME)}`] : []),
    APPIMAGE ?? process.execPath,
    ...launchArguments(),
    ...process.argv.filter((argument) => argument === '--no-sandbox'),
  ]
  try {
    if (!on) return await rm(file, { force: true })
    await mkdir(dirname(file), { recursive: true })
    await writeFile(file, autostartEntry(command))
  } catch (error) {
    const hint = `Check that you can write to ${dirname(file)}.`
    throw new BotyardError('login-item-failed', `Starting at login could not be changed: ${messageOf(error)}`, hint)
  }
}

/** An XDG desktop entry. Its Exec line is unescaped twice: as a string, and then as a command. */
export function autostartEntry(command: string[]): string {
  const quoted = command.map((argument) => `"${argument.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`)
  const exec = quoted.join(' ').replaceAll('\\', '\\\\').replaceAll('\n', '\\n')
  return `[Desktop Entry]\nType=Application\nName=Botyard\nComment=Runs your automations\nExec=${exec}\n`
}
