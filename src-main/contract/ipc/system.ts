import { z } from 'zod'
import { method } from './method.ts'

export const systemMethods = {
  /** Gives nothing when the user cancels. */
  'system.pickFolder': method(z.void(), z.string().optional()),
  'system.openLink': method(
    z.strictObject({ url: z.url({ protocol: /^https?$/, error: 'only web links can be opened' }) }),
    z.void(),
  ),
}
