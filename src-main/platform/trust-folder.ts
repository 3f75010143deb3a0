import { join } from 'node:path'
import envPaths from 'env-paths'

/** Where trust in external tools is kept. It is outside every workspace, since a bot's folder may hold one. */
export function trustFolder(): string {
  return join(envPaths('botyard', { suffix: '' }).config, 'trusted-tools')
}
