import type { ImportPreview } from '../../../src-main/contract/bot.ts'
import { call } from '../../ipc/client.ts'
import { refresh } from '../../ipc/queries.ts'
import { toolsQuery } from '../../workspace/queries.ts'
import { Summary } from '../Summary.tsx'
import { abilitiesOf } from '../abilities.ts'
import { Note } from '../controls.tsx'
import { wordingOf } from '../sandbox-wording.ts'
import { useBotContext } from '../use-bot-context.ts'
import { formatList, nameOf } from '../wording.ts'
import { BotActionDialog } from './BotActionDialog.tsx'
import styles from './ImportDialog.module.css'
import { showBot } from './NameDialogs.tsx'

export function ImportDialog({ preview: { path, bot, tools } }: { preview: ImportPreview }) {
  const importedExternalTools = tools.filter(({ isExternal }) => isExternal).map(({ name }) => name)
  // What it asks for counts here, even where today's sandbox could not give it.
  const context = { ...useBotContext(bot.settings), withoutDocker: false, wholePaths: true, importedExternalTools }
  const unconfined = wordingOf(context.sandbox).account?.place

  async function run() {
    const imported = await call('bots.import', { path })
    await refresh(toolsQuery)
    showBot(imported)
  }

  return (
    <BotActionDialog
      title={`Import “${nameOf(bot)}”?`}
      description="Check what it asks for. Importing runs nothing and replaces nothing."
      action={{ label: 'Import', run }}
    >
      {unconfined && bot.settings.sandbox && (
        <Note>
          This bot asks to run {unconfined}. Importing does not allow that: you are asked before it first runs.
        </Note>
      )}
      <div className={styles.card}>
        <Summary abilities={abilitiesOf(bot, context)} />
      </div>
      {!bot.settings.folder && bot.settings.access === 'read-write' && (
        <Note>Once you give it a folder, it can change and delete the files there with no undo.</Note>
      )}
      {tools.map(({ name, isExternal, commands, secrets, outsideFiles }) => {
        const wants = [
          ...secrets.map((secret) => `the secret ${secret}`),
          ...outsideFiles.map((file) => `a copy of ${file}`),
        ]
        return (
          <section key={name} className={styles.tool} aria-label={name}>
            <span>
              It brings the tool <strong>{name}</strong>
              {commands.length > 0
                ? `, which runs this ${isExternal ? 'on this computer' : unconfined || 'in the sandbox'}:`
                : '.'}
            </span>
            {commands.length > 0 && <pre>{commands.join('\n')}</pre>}
            {isExternal && (
              <Note>
                This tool runs outside the sandbox, with all of your rights. Importing does not trust it: you are asked
                before it first runs.
              </Note>
            )}
            {wants.length > 0 && <Note>This tool asks for {formatList(wants)}.</Note>}
          </section>
        )
      })}
    </BotActionDialog>
  )
}
