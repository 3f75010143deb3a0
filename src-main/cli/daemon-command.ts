import type { Command } from 'commander'
import type { Engine } from '../engine.ts'
import { subcommand } from './options.ts'
import { report } from './output.ts'

export function addDaemonCommand(program: Command, engine: Engine): void {
  subcommand(program, 'daemon', 'run schedules, watched folders and channels, without a window').action(async () => {
    const log = (line: string) => report(`${new Date().toISOString()} ${line.replace(/\s*[\r\n]\s*/g, ' ')}\n`)
    // With these listeners gone, a second signal ends the process at once.
    const stopped = new Promise<void>((resolve) => {
      const stop = () => {
        // Not yet: the exit hook of an atomic write kills the process when it finds itself the only listener.
        setImmediate(() => process.off('SIGINT', stop).off('SIGTERM', stop))
        resolve()
      }
      process.on('SIGINT', stop).on('SIGTERM', stop)
    })
    engine.workspace.keepsLastGoodConfig = true
    const { config, warnings } = await engine.workspace.loadConfig()
    for (const warning of warnings) log(`Warning: ${warning}`)
    if (!config.scheduler.prompts.enabled) log('Warning: schedules are turned off under [scheduler.prompts].')
    // First, so that a job that was missed finds its chat's channel open.
    await (await engine.extensions()).start('daemon')
    await (await engine.automations()).start({ log })
    log(`Running on ${engine.workspace.home}. Stop with Ctrl+C.`)
    await stopped
    log('Stopping.')
  })
}
