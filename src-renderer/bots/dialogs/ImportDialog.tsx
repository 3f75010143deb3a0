import type { ImportPreview } from '../../../src-main/contract/bot.ts'
import { isUnconfined } from '../../../src-main/contract/sandbox-kinds.ts'
import { call } from '../../ipc/client.ts'
import { useTools } from '../../workspace/store.ts'
import { abilitiesOf } from '../abilities.ts'
import { Note } from '../controls.tsx'
import { Summary } from '../Summary.tsx'
import { useSurroundings } from '../use-surroundings.ts'
import { listOf, nameOf } from '../wording.ts'
import { FormDialog } from './FormDialog.tsx'
import styles from './ImportDialog.module.css'
import { show } from './NameDialogs.tsx'

export function ImportDialog({ preview: { path, bot, tools } }: { preview: ImportPreview }) {
  const bringsExternal = tools.filter(({ isExternal }) => isExternal).map(({ name }) => name)
  // What it asks for counts here, even where today's sandbox could not give it.
  const around = { ...useSurroundings(bot.settings), withoutDocker: false, wholePaths: true, bringsExternal }
  const { sandbox } = around
  const unconfined =
    isUnconfined(sandbox) && (sandbox === 'local' ? 'on this computer, with no sandbox' : 'on your SSH host')

  async function run() {
    const imported = await call('bots.import', { path })
    await useTools.getState().refresh()
    show(imported)
  }

  return (
    <FormDialog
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
        <Summary abilities={abilitiesOf(bot, around)} />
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
            {wants.length > 0 && <Note>This tool asks for {listOf(wants)}.</Note>}
          </section>
        )
      })}
    </FormDialog>
  )
}
