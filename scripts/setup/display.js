import { hasProgram } from './shell.js'

export function hasDisplay() {
  if (process.platform === 'darwin' || process.platform === 'win32') return true
  return Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}

/** The command, under a virtual display where there is no real one. */
export function onADisplay(command) {
  if (hasDisplay() || !hasProgram('xvfb-run')) return command
  return ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1440x900x24', ...command]
}
