import { Checkbox } from '@radix-ui/themes'
import type { Bot } from '../../src-main/contract/bot.ts'
import { Field } from '../ui/Field.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { BrokenFiles } from '../workspace/BrokenFiles.tsx'
import { useTools } from '../workspace/store.ts'
import { editDraft, useRunDraft } from './store.ts'
import styles from './ToolsField.module.css'

export function ToolsField({ bot }: { bot: Bot }) {
  const { value: tools, problem } = useTools()
  const ticked = useRunDraft((draft) => draft.tools)

  function toggle(name: string) {
    editDraft({ tools: ticked.includes(name) ? ticked.filter((other) => other !== name) : [...ticked, name] })
  }

  return (
    <Field label="Tools" help="A tool is installed the first time that it is used.">
      <div className={styles.tools}>
        {tools?.items.map(({ file, definition: { name, description } }) => {
          const always = bot.settings.tools?.includes(name) ?? false
          return (
            <label key={file} className={styles.tool}>
              <Checkbox
                checked={always || ticked.includes(name)}
                disabled={always}
                onCheckedChange={() => toggle(name)}
              />
              <span className={styles.name}>{name}</span>
              <span className={styles.description} title={description ?? undefined}>
                {always ? 'This bot always has it' : description}
              </span>
            </label>
          )
        })}
      </div>
      <ProblemNote problem={problem} />
      <BrokenFiles files={tools?.broken} />
    </Field>
  )
}
