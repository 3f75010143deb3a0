import { useQuery } from '@tanstack/react-query'
import { BookOpen, FolderInput, Plus } from 'lucide-react'
import type { Skill } from '../../src-main/contract/content.ts'
import { call } from '../ipc/client.ts'
import { refresh } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { RemoveButton } from '../ui/RemoveButton.tsx'
import { BrokenFiles } from '../workspace/BrokenFiles.tsx'
import { contentQuery } from '../workspace/queries.ts'
import { Group, Input, LongText } from './controls.tsx'
import { Editable } from './Editable.tsx'
import styles from './Settings.module.css'

type SkillText = Pick<Skill, 'description' | 'body'>

export function SkillsSection() {
  const { data: content, error } = useQuery(contentQuery)
  const importing = useAction(() => call('content.importSkill').then(() => refresh(contentQuery)))
  const importButton = (
    <QuietButton onClick={importing.start}>
      <FolderInput /> Import a folder…
    </QuietButton>
  )
  return (
    <Group
      title="Skills"
      help="Instructions for one kind of task. A bot sees only when to use each, and loads the rest when it needs it."
      action={importButton}
    >
      <ProblemNote problem={error ?? importing.error} />
      <ul className={styles.card}>
        {content?.skills.map((skill) => (
          <SkillRow key={skill.file} skill={skill} isOwn={content.ownSkills.includes(skill.file)} />
        ))}
        <Editable
          id="new-skill"
          icon={<Plus />}
          title="New skill"
          saved={{ name: '', description: '', body: '' }}
          onSave={(typed) => call('content.createSkill', typed)}
        >
          {(shown, type) => (
            <>
              <Input label="Name" value={shown.name} onChange={(name) => type({ name })} />
              <SkillFields shown={shown} type={type} />
            </>
          )}
        </Editable>
      </ul>
      <BrokenFiles files={content?.broken.filter(({ file }) => file.endsWith('SKILL.md'))} />
    </Group>
  )
}

function SkillRow({ skill: { name, file, description, body }, isOwn }: { skill: Skill; isOwn: boolean }) {
  const removing = useAction(() => call('content.removeSkill', { file }).then(() => refresh(contentQuery)))
  const remove = (
    <RemoveButton
      question={`Remove the skill “${name}”?`}
      consequence="Its folder moves to the trash folder in your workspace."
      onConfirm={removing.start}
    />
  )
  return (
    <Editable
      id={file}
      icon={<BookOpen color="var(--gray-11)" />}
      title={name}
      summary={description}
      saved={{ description, body }}
      onSave={isOwn ? (typed, basedOn) => call('content.saveSkill', { ...typed, file, basedOn }) : undefined}
      actions={remove}
    >
      {(shown, type) => (
        <>
          <SkillFields shown={shown} type={type} readOnly={!isOwn} />
          {!isOwn && <p className={styles.help}>It is kept outside this workspace’s skills, at {file}.</p>}
          <ProblemNote problem={removing.error} />
        </>
      )}
    </Editable>
  )
}

function SkillFields({
  shown,
  type,
  readOnly,
}: {
  shown: SkillText
  type: (change: Partial<SkillText>) => void
  readOnly?: boolean
}) {
  return (
    <>
      <Input
        label="When to use it"
        readOnly={readOnly}
        value={shown.description}
        onChange={(description) => type({ description })}
      />
      <LongText label="Instructions" readOnly={readOnly} value={shown.body} onChange={(body) => type({ body })} />
    </>
  )
}
