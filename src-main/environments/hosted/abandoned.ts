import type { Watch, AbandonedSandbox } from '../../agent/environment.ts'
import type { Host } from './host.ts'
import { uninstall } from './installer.ts'
import type { HostedRecord } from '../records.ts'
import { keepFile, removeScratch } from './scripts.ts'
import { Site } from './site.ts'

const UNINSTALL_WITHIN_MS = 120_000

/** `undefined` when the place is gone for good. */
export async function abandonedOn(host: Host, record: HostedRecord): Promise<AbandonedSandbox | undefined> {
  const site = new Site(host, record)
  const { root } = record
  try {
    const isThere = (await host.reopen()) && (root !== '' || !host.shared)
    if (!isThere) return await host.close().then(() => undefined)
    await site.endProcesses()
    const holdsWork = !root || (await site.run(`[[ ! -e ${keepFile(root)} ]] || echo yes`)) !== ''
    if (!holdsWork) return await remove(site).then(() => undefined)
    return { remains: site.remains, remove: () => remove(site), abandon: () => host.disconnect() }
  } catch (error) {
    host.disconnect()
    throw error
  }
}

async function remove(site: Site): Promise<void> {
  const { root, installed } = site.record
  // The run's log is closed, so there is no one to tell.
  const progress = { notice() {}, output() {}, begin: () => () => {} }
  const watch: Watch = { progress, signal: AbortSignal.timeout(UNINSTALL_WITHIN_MS) }
  try {
    if (!root) return
    await site.run(`mkdir -p -m 700 ${root}`)
    for (const installation of installed.toReversed()) await uninstall(site, installation, watch)
    await site.run(removeScratch(root))
  } finally {
    await site.host.close()
  }
}
