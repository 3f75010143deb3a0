import type { ExtensionContext } from 'botyard'
import { TelegramChannel } from './channel.ts'

export function register(mb: ExtensionContext): void {
  mb.addChannel('telegram', (host) => new TelegramChannel(mb, host))
}
