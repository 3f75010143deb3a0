import { Text } from '@radix-ui/themes'
import type { ExtensionSummary } from '../../src-main/contract/ipc/extensions.ts'
import { call, listen } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { useAction } from '../ipc/use-action.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { RemoveButton } from '../ui/RemoveButton.tsx'
import { AddButton, Group } from './controls.tsx'
import styles from './Settings.module.css'
import { StatusMark } from './StatusMark.tsx'

const useExtensions = createQuery(() => call('extensions.list'), 'config')
const refresh = () => useExtensions.getState().refresh()
listen('extensions.changed', () => void refresh())

export function ExtensionsSection() {
  const { value: extensions, problem } = useExtensions()
  const add = useAction(() => call('extensions.add').then(refresh))
  const addButton = (
    <AddButton loading={add.pending} onClick={add.start}>
      Add extension…
    </AddButton>
  )
  return (
    <Group
      title="Your extensions"
      help="JavaScript or TypeScript that adds tools, channels, models and more. It runs outside the sandbox, so add only code that you trust."
      action={addButton}
    >
      <ProblemNote problem={add.problem ?? problem} />
      <ul className={styles.card}>
        {extensions?.map((extension) => (
          <ExtensionRow key={extension.id} {...extension} />
        ))}
        {!extensions?.length && (
          <li className={styles.row}>
            <Text color="gray">{extensions ? 'None yet. Add a file that exports register(mb).' : 'Loading…'}</Text>
          </li>
        )}
      </ul>
      <p className={styles.help}>
        Adding and removing take effect at once. After you edit an extension’s code, restart Botyard.
      </p>
    </Group>
  )
}

function ExtensionRow({ id, name, module, adds, problem, statuses }: ExtensionSummary) {
  const remove = useAction(() => call('extensions.remove', { id }).then(refresh))
  const hasFailed = problem || statuses.some(({ state }) => state === 'failed')
  const shown = remove.problem ?? problem
  return (
    <li aria-label={name}>
      <div className={styles.row}>
        <StatusMark tone={hasFailed ? 'failed' : 'ready'} />
        <div className={styles.grow}>
          <span className={styles.title}>{name}</span>
          {module !== name && <p className={styles.help}>{module}</p>}
          <p className={styles.help}>{problem ? 'Not loaded' : adds.join(' · ') || 'Adds nothing'}</p>
          {statuses.map(({ text }, index) => (
            <p key={index} className={styles.help}>
              {text}
            </p>
          ))}
        </div>
        <RemoveButton
          size="1"
          question={`Remove ${name}?`}
          consequence="Bots lose what it adds. Its file stays where it is."
          onConfirm={remove.start}
        />
      </div>
      {shown && (
        <div className={styles.form}>
          <ProblemNote problem={shown} />
        </div>
      )}
    </li>
  )
}
