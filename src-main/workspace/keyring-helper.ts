// Makes one call to the system's keyring for the vault.
import { serveAsHelper } from '../platform/helper-process.ts'

export interface KeyringRequest {
  account: string
  password?: string
}

export interface KeyringAnswer {
  password?: string
  failure?: string
}

serveAsHelper(async (request): Promise<KeyringAnswer> => {
  const { account, password } = request as KeyringRequest
  try {
    const { Entry } = await import('@napi-rs/keyring')
    // Left to choose, the library falls back to the kernel's store, which forgets everything at a restart.
    const entry = new Entry('Botyard', account, { linux: { store: 'secret-service' } })
    if (password) entry.setPassword(password)
    return { password: entry.getPassword() || undefined }
  } catch (error) {
    return { failure: (error as Error).message.split('\n', 1).join('') }
  }
})
