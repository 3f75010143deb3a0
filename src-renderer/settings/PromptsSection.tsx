import { useQuery } from '@tanstack/react-query'
import { FileText, Plus } from 'lucide-react'
import { call } from '../ipc/client.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { BrokenFiles } from '../workspace/BrokenFiles.tsx'
import { contentQuery } from '../workspace/queries.ts'
import { Group, Input, LongText } from './controls.tsx'
import { Editable } from './Editable.tsx'
import styles from './Settings.module.css'

const stemOf = (path: string) => path.replace(/^.*\/|\.md$/g, '')

export function PromptsSection() {
  const { data: content, error } = useQuery(contentQuery)
  if (!content) return <ProblemNote problem={error} />
  const pathsIn = (folder: string) => content.prompts.map(({ path }) => path).filter((path) => path.startsWith(folder))
  const channels = new Set(['channels/console.md', 'channels/telegram.md', ...pathsIn('channels/')])

  function row(path: string, title: string, whenEmpty: string) {
    const text = content?.prompts.find((file) => file.path === path)?.text ?? ''
    return (
      <Editable
        key={path}
        id={path}
        icon={<FileText color="var(--gray-11)" />}
        title={title}
        summary={text.trim() || whenEmpty}
        saved={{ text }}
        onSave={(typed, basedOn) => call('content.savePrompt', { path, text: typed.text, basedOn: basedOn.text })}
      >
        {(shown, type) => (
          <LongText
            label="Text"
            help="Save it empty to remove it."
            value={shown.text}
            onChange={(text) => type({ text })}
          />
        )}
      </Editable>
    )
  }

  async function addPolicy({ name, text }: { name: string; text: string }) {
    const stem = name.trim().replace(/[^\p{L}\p{N}_]+/gu, '-')
    if (!stem || !text.trim()) throw new Error('A policy needs a name and some text.')
    const path = `policies/${stem}.md`
    if (pathsIn(path).length > 0) throw new Error(`There is a policy named "${stem}" already.`)
    await call('content.savePrompt', { path, text, basedOn: '' })
  }

  return (
    <>
      <Group
        title="Policies"
        help="Rules that every bot is told after its own job, in this order. They guide a bot; only its sandbox limits it."
      >
        <ul className={styles.card}>
          {pathsIn('policies/').map((path) => row(path, stemOf(path), 'Empty'))}
          <Editable
            id="new-policy"
            icon={<Plus />}
            title="New policy"
            saved={{ name: '', text: '' }}
            onSave={addPolicy}
          >
            {({ name, text }, type) => (
              <>
                <Input label="Name" value={name} onChange={(name) => type({ name })} />
                <LongText label="Text" value={text} onChange={(text) => type({ text })} />
              </>
            )}
          </Editable>
        </ul>
      </Group>
      <Group title="Channels" help="Added when the message came by that way.">
        <ul className={styles.card}>{[...channels].map((path) => row(path, stemOf(path), 'Nothing added'))}</ul>
      </Group>
      <Group
        title="In place of Botyard’s own"
        help="To see all that a bot is told, choose Whole prompt on the Bots screen."
      >
        <ul className={styles.card}>
          {row('main_agent_system.md', 'The Assistant’s job', 'As usual')}
          {row('compact.md', 'How to summarise a long run', 'As usual')}
        </ul>
      </Group>
      <BrokenFiles files={content.broken.filter(({ file }) => !file.endsWith('SKILL.md'))} />
    </>
  )
}
