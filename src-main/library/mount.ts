import { resolve } from 'node:path'
import { z } from 'zod'
import { checked } from '../common/schema-check.ts'

export interface MountOptions {
  hostPath: string
  /** Absolute. A trailing slash appends the name. Default: `/workdir/`. */
  sandboxPath?: string
  /** Under `REVIEW`, changes wait until they are applied, and under `AUTO_APPLY` until the run ends. A copy never changes the original. */
  permission: 'READ_ONLY' | 'REVIEW' | 'AUTO_APPLY' | 'READ_WRITE'
  /** Default: `mount`. A bot has one mounted folder, and any number of copies. */
  mountType?: 'mount' | 'copy'
}

const optionsSchema = z.strictObject({
  hostPath: z.string().min(1),
  sandboxPath: z.string().startsWith('/', 'give a path that starts with a slash').default('/workdir/'),
  permission: z.enum(['READ_ONLY', 'REVIEW', 'AUTO_APPLY', 'READ_WRITE']),
  mountType: z.enum(['mount', 'copy']).default('mount'),
})

/** A folder or file of this computer, and how a bot gets it. */
export class Mount {
  readonly hostPath: string
  readonly sandboxPath: string
  readonly permission: MountOptions['permission']
  readonly mountType: 'mount' | 'copy'

  constructor(options: MountOptions) {
    const { hostPath, sandboxPath, permission, mountType } = checked(optionsSchema, options)
    this.hostPath = resolve(hostPath)
    this.sandboxPath = sandboxPath
    this.permission = permission
    this.mountType = mountType
  }
}
