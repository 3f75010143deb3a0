import { Checkbox } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { matchesAny } from '../../src-main/common/names.ts'
import { contentQuery } from '../workspace/queries.ts'
import styles from './Builder.module.css'
import { Option, type StepProps } from './controls.tsx'

export function SkillChoices({ bot, edit }: Pick<StepProps, 'bot' | 'edit'>) {
  const skills = useQuery(contentQuery).data?.skills ?? []
  if (skills.length === 0) return null
  const ticked = skills.map(({ name }) => name).filter((name) => matchesAny(bot.settings.skills ?? ['*'], name))

  function tick(name: string, isTicked: boolean) {
    const next = isTicked ? [...ticked, name] : ticked.filter((other) => other !== name)
    // With no list, it gets later skills too.
    edit({ skills: next.length === skills.length ? null : next })
  }
  return (
    <>
      <span>Skills</span>
      <div role="group" aria-label="Skills" className={styles.choices}>
        {skills.map(({ name, description }) => (
          <Option
            key={name}
            control={
              <Checkbox checked={ticked.includes(name)} onCheckedChange={(checked) => tick(name, checked === true)} />
            }
            title={name}
            detail={description}
          />
        ))}
      </div>
    </>
  )
}
