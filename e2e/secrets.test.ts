import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { cliWith, commands, startCli } from './support/cli.ts'
import { KEYRING_NEEDS, lacksKeyring, startKeyring } from './support/keyring.ts'

const PASSPHRASE = { BOTYARD_VAULT_PASSWORD: 'crème brûlée at noon' }
const RUN = ['run', 'Anything', '--bot', 'reading', '--sandbox', 'builtin']

async function vaultWith(base: object, script = commands(), files = {}) {
  const { home, server } = await cliWith(script, { files })
  function botyard(args: string[], { input = '', env = {} } = {}) {
    const { child, done } = startCli(args, { ...server.env, OPENAI_API_KEY: '', BOTYARD_HOME: home, ...base, ...env })
    child.stdin.end(input)
    return done
  }
  const saveKey = () =>
    botyard(['secrets', 'set', '--provider', 'openai'], { input: `${server.env.OPENAI_API_KEY}\r\n` })
  return { home, server, botyard, saveKey, file: join(home, 'vault.json') }
}

test('a saved key is used, listed by name, and cleared', async () => {
  const { botyard, saveKey, server, file } = await vaultWith(PASSPHRASE)
  expect((await saveKey()).stderr).toContain(`sent only to ${server.url}/v1`)
  expect(readFileSync(file, 'utf8')).not.toContain(server.env.OPENAI_API_KEY)
  expect(statSync(file).mode & 0o777).toBe(0o600)

  const decomposed = { BOTYARD_VAULT_PASSWORD: PASSPHRASE.BOTYARD_VAULT_PASSWORD.normalize('NFD') }
  expect(await botyard(RUN, { env: decomposed })).toMatchObject({ status: 0 })
  expect((await botyard(['secrets', 'list'])).stdout).toMatch(/openai +provider +vault +http/)
  expect((await botyard(['doctor'])).stdout).toContain('✓ Vault: Open, by its passphrase.')

  expect(await botyard(['secrets', 'clear', '--provider', 'openai'])).toMatchObject({ status: 0 })
  expect((await botyard(RUN)).stderr).toContain('There is no API key for openai')
  expect(await botyard(['secrets', 'clear', 'NEVER_SET'])).toMatchObject({ status: 2 })
})

test('a key goes to no other endpoint, even when the vault is edited to name one', async () => {
  const { botyard, saveKey, server, file } = await vaultWith(PASSPHRASE)
  await saveKey()
  const env = { OPENAI_ENDPOINT: `${server.url}/openai/v1` }

  expect((await botyard(RUN, { env })).stderr).toContain(`was saved for ${server.url}/v1, and is not sent to`)
  writeFileSync(file, readFileSync(file, 'utf8').replace(`${server.url}/v1`, env.OPENAI_ENDPOINT))
  expect((await botyard(RUN, { env })).stderr).toContain('is damaged')
  expect(server.wire).toEqual([])
})

test('a wrong passphrase changes nothing, and stops only what needs the vault', async () => {
  const { botyard, saveKey, server, file, home } = await vaultWith(PASSPHRASE)
  await saveKey()
  const saved = readFileSync(file, 'utf8')
  const env = { BOTYARD_VAULT_PASSWORD: 'a wrong guess' }

  const refused = await botyard(['secrets', 'set', 'OTHER'], { input: 'value', env })
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('does not open the vault') })
  expect((await botyard(RUN, { env: { BOTYARD_VAULT_PASSWORD: '' } })).stderr).toContain('set BOTYARD_VAULT_PASSWORD')
  expect(await botyard([...RUN, '--model', 'ollama/scripted'], { env })).toMatchObject({ status: 0 })
  expect(await botyard(RUN, { env: { ...env, OPENAI_API_KEY: server.env.OPENAI_API_KEY } })).toMatchObject({
    status: 0,
  })

  await botyard(['secrets', 'reset'])
  expect(readFileSync(join(home, 'trash', readdirSync(join(home, 'trash'))[0]), 'utf8')).toBe(saved)
  expect(await botyard(['secrets', 'set', 'OTHER'], { input: 'value', env })).toMatchObject({ status: 0 })
})

test('nothing is saved with no keyring and no passphrase, or from an argument', async () => {
  const { botyard, saveKey, file } = await vaultWith({})
  expect(await saveKey()).toMatchObject({ status: 1, stderr: expect.stringContaining('has no keyring') })
  expect((await botyard(['doctor'])).stdout).toContain('! Vault: This computer has no keyring')
  for (const args of [['NAME', 'my-value'], ['NAME=my-value'], ['openai'], ['not a name']]) {
    const { status, stderr } = await botyard(['secrets', 'set', ...args], { input: 'my-value', env: PASSPHRASE })
    expect([status, stderr]).toEqual([2, expect.not.stringContaining('my-value')])
  }
  expect(existsSync(file)).toBe(false)
})

test("a tool gets its secret, masked in the log, and never one that is a provider's key", async () => {
  const { botyard, server } = await vaultWith(PASSPHRASE, commands('echo "$TOKEN ${#TOKEN} [$MY_KEY]"'), {
    'config.toml': '[llm]\nprovider = "openai"\nmodel = "scripted"\napi_key = "${secret:MY_KEY}"\n',
    'tools/t.yaml': 'name: t\nusage_instructions_to_llm: Use it.\nenv_variables: [TOKEN, MY_KEY]\n',
  })
  expect((await botyard(RUN)).stderr).toContain('uses the secret MY_KEY, which is not saved')
  await botyard(['secrets', 'set', 'MY_KEY'], { input: server.env.OPENAI_API_KEY })
  await botyard(['secrets', 'set', 'TOKEN'], { input: '\uFEFFtool-token-1234\n' })

  const { stdout, stderr } = await botyard([...RUN, '--tool', 't'])
  expect(stdout).toContain(' 15 []')
  expect(stdout + stderr).not.toContain('tool-token-1234')
})

test("processes that make the vault and save at once keep each other's secrets", async ({ skip }) => {
  skip(lacksKeyring, KEYRING_NEEDS)
  const keyring = await startKeyring()
  onTestFinished(keyring.stop)
  const { botyard } = await vaultWith(keyring.env)
  const names = ['A', 'B', 'C', 'D', 'E']

  const saves = await Promise.all(names.map((name) => botyard(['secrets', 'set', name], { input: `value-${name}` })))

  expect(saves.map(({ stderr }) => stderr)).toEqual(names.map((name) => `Saved ${name}.\n`))
  const { secrets } = (await botyard(['secrets', 'list', '--json'])).json()
  expect(secrets.map(({ name }) => name).sort()).toEqual(names)
  expect((await botyard(['doctor'])).stdout).toContain("✓ Vault: Open, with its key in this computer's keyring.")
})
