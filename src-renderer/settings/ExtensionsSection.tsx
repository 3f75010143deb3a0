import { Text } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import type { ExtensionSummary } from '../../src-main/contract/ipc/extensions.ts'
import { call } from '../ipc/client.ts'
import { refresh, sharedQuery } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { RemoveButton } from '../ui/RemoveButton.tsx'
import { AddButton, Group } from './controls.tsx'
import styles from './Settings.module.css'
import { StatusMark } from './StatusMark.tsx'

const extensionsQuery = sharedQuery('extensions.list', ['config', 'extensions.changed'])
const refreshExtensions = () => refresh(extensionsQuery)

export function ExtensionsSection() {
  const { data: extensions, error } = useQuery(extensionsQuery)
  const add = useAction(() => call('extensions.add').then(refreshExtensions))
  const addButton = (
    <AddButton loading={add.isPending} onClick={add.start}>
      Add extension…
    </AddButton>
  )
  return (
    <Group
      title="Your extensions"
      help="JavaScript or TypeScript that adds tools, channels, models and more. It runs outside the sandbox, so add only code that you trust."
      action={addButton}
    >
      <ProblemNote problem={add.error ?? error} />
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
  const remove = useAction(() => call('extensions.remove', { id }).then(refreshExtensions))
  const hasFailed = problem || statuses.some(({ state }) => state === 'failed')
  const shown = remove.error ?? problem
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
