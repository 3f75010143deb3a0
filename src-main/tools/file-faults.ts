import type { SandboxFile } from '../agent/environment.ts'

/** Why a file in the sandbox could not be read, in words for the model. */
export function describeFault(fault: Extract<SandboxFile, { fault: string }>['fault'], maxMegabytes: number): string {
  return {
    missing: 'There is no such file. Check the path.',
    folder: 'This is a folder. List it, and name its files.',
    'too-large': `The file is larger than ${maxMegabytes} MB.`,
    unreadable: 'The file cannot be read. Check its permissions, and end any background job that prints.',
  }[fault]
}
