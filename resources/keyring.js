// Makes one call to the system's keyring for the vault. The request comes on standard input, the answer goes out.
import { json } from 'node:stream/consumers'

try {
  const { account, password } = await json(process.stdin)
  const { Entry } = await import('@napi-rs/keyring')
  // Left to choose, the library falls back to the kernel's store, which forgets everything at a restart.
  const entry = new Entry('Botyard', account, { linux: { store: 'secret-service' } })
  if (password) entry.setPassword(password)
  process.stdout.write(entry.getPassword() ?? '')
} catch (error) {
  process.stdout.write(error.message.split('\n')[0])
  process.exitCode = 1
}
