import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import type { Command } from 'commander'
import { InputError } from '../contract/errors.ts'
import type { Engine } from '../engine.ts'
import { jsonCommand, subcommand, type JsonFlag } from './options.ts'
import { printJson, printTable, report } from './output.ts'

const PROVIDER_FLAG = ['--provider', 'NAME is a provider, and the secret is its API key'] as const

export function addSecretsCommand(program: Command, engine: Engine): void {
  const { workspace, providerSetup } = engine
  const command = subcommand(program, 'secrets', 'manage the keys and secrets in the vault')

  jsonCommand(command, 'list', 'list their names, never their values').action(async ({ json }: JsonFlag) => {
    const labels = await (await workspace.vault()).labels()
    const keys = labels.filter((label) => label.kind === 'provider').map(({ name, endpoint }) => ({ name, endpoint }))
    const secrets = await workspace.secrets()
    if (json) return printJson({ providers: keys, secrets })
    if (keys.length + secrets.length === 0) return report('Nothing is saved, and no tool asks for a secret.\n')
    printTable([
      ['NAME', 'KIND', 'SET IN', 'FOR'],
      ...keys.map(({ name, endpoint }) => [name, 'provider', 'vault', endpoint]),
      ...secrets.map(({ name, source = 'not set', usedBy }) => [name, 'secret', source, usedBy.join(', ') || '-']),
    ])
  })

  subcommand(command, 'set <name>', 'save one, reading its value from standard input')
    .option(...PROVIDER_FLAG)
    // Commander's own refusal would print the value.
    .allowExcessArguments()
    .action(async (name: string, { provider }: { provider?: boolean }, { args }: Command) => {
      if (args.length > 1 || name.includes('=')) {
        const message = 'A value is never taken as an argument, where other programs can see it.'
        throw new InputError('value-as-argument', message, 'Give only the name, and type or pipe in the value.')
      }
      const setup = await providerSetup()
      const listed = provider ? [] : await setup.list().catch(() => [])
      if (listed.some((known) => known.name === name)) {
        throw new InputError('is-a-provider', `${name} is a provider.`, 'Add --provider to save its API key.')
      }
      const value = await readValue(name)
      if (provider) return report(`Saved the key of ${name}. It is sent only to ${await setup.setKey(name, value)}.\n`)
      await (await workspace.vault()).set({ kind: 'secret', name }, value)
      report(`Saved ${name}.\n`)
    })

  subcommand(command, 'clear <name>', 'remove one')
    .option(...PROVIDER_FLAG)
    .action(async (name: string, { provider }: { provider?: boolean }) => {
      const cleared = provider
        ? await (await providerSetup()).clearKey(name)
        : await (await workspace.vault()).clear({ kind: 'secret', name })
      if (cleared) return report(`Cleared ${name}.\n`)
      const message = `The vault holds no ${provider ? 'key of a provider' : 'secret'} named "${name}".`
      throw new InputError('no-such-secret', message, 'See "botyard secrets list".')
    })

  subcommand(command, 'reset', "start afresh: move the vault to the workspace's trash").action(async () => {
    const place = await (await workspace.vault()).reset()
    report(place ? `The old vault is now ${place}\n` : 'There is no vault.\n')
  })
}

async function readValue(name: string): Promise<string> {
  const { stdin } = process
  if (!stdin.isTTY) return (await text(stdin)).replace(/\r?\n$/, '')
  // With no output, nothing that is typed is shown.
  const lines = createInterface({ input: stdin, terminal: true })
  report(`Value of ${name} (hidden): `)
  const { value = '' } = (await lines[Symbol.asyncIterator]().next()) as { value?: string }
  lines.close()
  report('\n')
  return value
}
