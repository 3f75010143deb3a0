import { SlidersHorizontal } from 'lucide-react'
import { withChanges } from '../../src-main/common/bot-settings.ts'
import { EXAMPLES } from '../../src-main/common/examples.ts'
import type { ShownBot } from '../../src-main/contract/bot.ts'
import { dismissFirstRun } from '../first-run/store.ts'
import { admitDropped, call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { ModelPicker } from '../models/ModelPicker.tsx'
import { showRun } from '../runs/store.ts'
import { DetailPane } from '../ui/Pane.tsx'
import { Picker } from '../ui/Picker.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import { useDrop } from '../ui/use-drop.ts'
import styles from './Builder.module.css'
import { FolderBox } from './FolderBox.tsx'
import { Summary } from './Summary.tsx'
import { TaskForm } from './TaskForm.tsx'
import { abilitiesOf, resolvedPath } from './abilities.ts'
import { runOrShowError } from './dialog-store.ts'
import { changesOf, draftIn, editBot, saveDrafts, selectBot, useBuilder } from './store.ts'
import { useBotContext } from './use-bot-context.ts'
import { useWarmSandbox } from './use-warm-sandbox.ts'
import { nameOf } from './wording.ts'

const USUAL_BOT = 'writing'

type Choices = ReturnType<typeof useBuilder.getState>['ask']

const choose = (choices: Choices) => useBuilder.setState(({ ask }) => ({ ask: { ...ask, ...choices } }))

/** A folder of the user's own stays. */
async function takeExample({ bot, task, sample }: (typeof EXAMPLES)[number]): Promise<void> {
  const { folder, isSample } = useBuilder.getState().ask ?? {}
  if (!folder || isSample) choose({ folder: await call('settings.copySample', { sample }), isSample: true })
  choose({ bot })
  useBuilder.setState({ task })
}

export function AskPane({ bots }: { bots: ShownBot[] }) {
  const chosen = useBuilder(({ ask }) => ask?.bot)
  const saved = bots.find(({ id }) => id === chosen) ?? bots.find(({ id }) => id === USUAL_BOT) ?? bots[0]
  return saved && <Asking saved={saved} bots={bots} />
}

function Asking({ saved, bots }: { saved: ShownBot; bots: ShownBot[] }) {
  const { id } = saved
  const { folder, model } = useBuilder(({ ask }) => ask) ?? {}
  const changes = useBuilder(({ drafts }) => draftIn(drafts, id)?.changes)
  const once = { ...(folder && { folder }), ...(model?.trim() && { model: model.trim() }) }
  const bot = withChanges(saved, { ...changes, ...once, ...(once.model && { model_provider: null }) })
  const context = useBotContext(bot.settings)
  useWarmSandbox(bot, once)
  const run = useAction(async () => {
    await saveDrafts(id)
    showRun((await call('bots.run', { bot: id, task: useBuilder.getState().task, changes: changesOf(id), once })).runId)
    dismissFirstRun()
  })
  const setFolder = (folder?: string | null) => choose({ folder: folder ?? undefined, isSample: false })
  const drop = useDrop((files) =>
    runOrShowError('That cannot be dropped here', async () => {
      const dropped = (await admitDropped(files)).find(({ isFolder }) => isFolder)
      if (!dropped) throw new Error('Drop the folder that holds these files.')
      setFolder(dropped.path)
    }),
  )

  /** A built-in bot's edits are not saved, so the choices can go along. */
  function openBuilder() {
    if (saved.builtIn && Object.keys(once).length > 0) editBot(saved, once)
    selectBot(id)
  }

  return (
    <DetailPane title="Ask">
      <div className={styles.builder}>
        <div className={styles.steps}>
          <h3 className={styles.question}>What do you want done?</h3>
          <TaskForm className={styles.ask} name="Ask a bot" verb="Run" run={run}>
            <FolderBox
              path={bot.settings.folder && resolvedPath(bot, bot.settings.folder)}
              onChange={setFolder}
              {...drop}
            />
            <div className={styles.row}>
              <label htmlFor="asked-bot">Bot</label>
              <div className={`${styles.inline} ${styles.wraps}`}>
                <Picker
                  id="asked-bot"
                  className={styles.grow}
                  value={id}
                  options={new Map(bots.map((one) => [one.id, nameOf(one)]))}
                  onChange={(bot) => choose({ bot })}
                />
                <QuietButton onClick={openBuilder}>
                  <SlidersHorizontal /> Open in the builder
                </QuietButton>
              </div>
            </div>
            <div className={styles.row}>
              <span>Model</span>
              <ModelPicker value={model ?? saved.settings.model} onChange={(model) => choose({ model })} />
            </div>
          </TaskForm>
          <section className={styles.stack} aria-label="Examples">
            <span className={styles.hint}>Or start from an example. Without a folder of yours, it gets a sample.</span>
            <div className={styles.examples}>
              {EXAMPLES.map((example) => (
                <QuietButton
                  key={example.sample}
                  onClick={() => runOrShowError('The sample was not copied', () => takeExample(example))}
                >
                  {example.title}
                </QuietButton>
              ))}
            </div>
          </section>
        </div>
        <div className={styles.side}>
          <div className={styles.summary} tabIndex={0}>
            <Summary abilities={abilitiesOf(bot, context)} />
          </div>
        </div>
      </div>
    </DetailPane>
  )
}
