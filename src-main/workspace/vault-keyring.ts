import { askHelper } from '../platform/helper-process.ts'
import { packagePath } from '../platform/package-path.ts'
import type { KeyringAnswer, KeyringRequest } from './keyring-helper.ts'

/** Long enough to answer the system's own question about unlocking. */
const PATIENCE_MS = 60_000
/** Looking for something that is not there asks the user nothing. */
const PROBE_PATIENCE_MS = 5000

/** The system's store of passwords. Each call rejects with the reason when it cannot be used. */
export const keyring = {
  probe: () => ask({ account: 'probe' }, PROBE_PATIENCE_MS),
  get: (account: string) => ask({ account }, PATIENCE_MS),
  set: (account: string, password: string) => ask({ account, password }, PATIENCE_MS),
}

/** A native call that hangs would block a thread for good, and quitting with it. A process can be ended. */
async function ask(request: KeyringRequest, timeoutMs: number): Promise<string | undefined> {
  const answer = (await askHelper(packagePath('out', 'main', 'keyring-helper.js'), request, timeoutMs)) as KeyringAnswer
  if (answer.failure !== undefined) throw new Error(answer.failure)
  return answer.password
}
