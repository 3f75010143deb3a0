import { File, Plus } from 'lucide-react'
import { RadioGroup, TextField } from '@radix-ui/themes'
import { useId, useState } from 'react'
import type { Access, Copy } from '../../src-main/contract/settings.ts'
import { admitDropped, call } from '../ipc/client.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { baseName } from '../ui/format.ts'
import { useDrop } from '../ui/use-drop.ts'
import styles from './Builder.module.css'
import { FolderBox } from './FolderBox.tsx'
import { SandboxRows } from './SandboxRows.tsx'
import { resolvedPath } from './abilities.ts'
import { Option, PathLine, Step, type StepProps } from './controls.tsx'
import { runOrShowError } from './dialog-store.ts'
import { wordingOf } from './sandbox-wording.ts'

/** Two files of one name go in folders of their own, so that neither hides the other. */
function withCopies(held: Copy[], paths: string[]): Copy[] {
  const copies = [...held]
  for (const src of paths) {
    if (copies.some((copy) => copy.src === src)) continue
    const isTaken = (dest: string) => copies.some((copy) => copy.dest === dest && baseName(copy.src) === baseName(src))
    let dest = '/data/'
    for (let count = 2; isTaken(dest); count++) dest = `/data/${count}/`
    copies.push({ src, dest })
  }
  return copies
}

export function FolderStep({ bot, edit, context }: StepProps) {
  const { folder, access = 'review', copy = [] } = bot.settings
  const addFiles = (paths: string[]) => paths.length > 0 && edit({ copy: withCopies(copy, paths) })

  const chooseFiles = () => runOrShowError('No files were added', async () => addFiles(await call('system.pickFiles')))

  const take = (firstFolder: 'becomes the folder' | 'is copied') => (files: FileList) =>
    runOrShowError('That cannot be dropped here', async () => {
      const dropped = await admitDropped(files)
      const main = firstFolder === 'becomes the folder' ? dropped.find(({ isFolder }) => isFolder) : undefined
      if (main) edit({ folder: main.path })
      addFiles(dropped.filter((item) => item !== main).map(({ path }) => path))
    })
  const folderDrop = useDrop(take('becomes the folder'))
  const filesDrop = useDrop(take('is copied'))

  function removeFile(removed: Copy) {
    const rest = copy.filter((item) => item !== removed)
    edit({ copy: rest.length > 0 ? rest : null })
  }

  return (
    <Step number={2} title="Folder and access">
      <FolderBox path={folder && resolvedPath(bot, folder)} onChange={(folder) => edit({ folder })} {...folderDrop} />

      <RadioGroup.Root
        aria-label="Access"
        className={styles.choices}
        value={access}
        onValueChange={(access: Access) => edit({ access })}
      >
        {Object.entries(wordingOf(context.sandbox).access).map(([level, { title, detail }]) => (
          <Option key={level} control={<RadioGroup.Item value={level} />} title={title} detail={detail} />
        ))}
      </RadioGroup.Root>

      <div role="group" aria-label="Extra files" className={styles.row} {...filesDrop}>
        <span>Extra files</span>
        <div className={styles.files}>
          {copy.map((item, index) => (
            <PathLine
              key={index}
              icon={<File />}
              path={resolvedPath(bot, item.src)}
              onRemove={() => removeFile(item)}
            />
          ))}
          <div className={styles.inline}>
            <QuietButton onClick={chooseFiles}>
              <Plus /> Add files…
            </QuietButton>
            <span className={styles.hint}>It gets copies.</span>
          </div>
        </div>
      </div>

      <SecretsRow bot={bot} edit={edit} />

      <SandboxRows bot={bot} edit={edit} context={context} />
    </Step>
  )
}

const namesIn = (text: string) => text.split(',').flatMap((name) => name.trim() || [])

function SecretsRow({ bot, edit }: Omit<StepProps, 'context'>) {
  const id = useId()
  const saved = (bot.settings.allow_secrets_in ?? []).join(', ')
  // A comma or a space that was just typed is not part of any name yet.
  const [typed, setTyped] = useState('')
  function type(text: string) {
    setTyped(text)
    edit({ allow_secrets_in: namesIn(text).length > 0 ? namesIn(text) : null })
  }
  return (
    <div className={styles.row}>
      <label htmlFor={id}>Show keys in</label>
      <TextField.Root
        id={id}
        placeholder="No file. Name one, such as .env"
        title="Keys and passwords in the folder are kept from the model, except in the files that you name here."
        value={namesIn(typed).join(', ') === saved ? typed : saved}
        onChange={({ target }) => type(target.value)}
      />
    </div>
  )
}
