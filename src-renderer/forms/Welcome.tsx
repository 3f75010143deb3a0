import { Button } from '@radix-ui/themes'
import { ArrowRight, Check, FilePlus2, FolderOpen, ListChecks, ShieldCheck, Table2 } from 'lucide-react'
import { QuietButton } from '../ui/buttons.tsx'
import { addFiles, addFolder, addSamples } from './store.ts'
import styles from './Welcome.module.css'

const POINTS = [
  { Icon: ShieldCheck, title: 'Stays on your computer', text: 'It works offline, with no account, key or set-up.' },
  { Icon: ListChecks, title: 'Quick to check', text: 'Doubtful values come first, each beside its picture.' },
  { Icon: Table2, title: 'Ready for Excel', text: 'Copies of one form become one table, a row each.' },
]

const PICTURED = [
  ['Company', 'Northfield Ltd'],
  ['Date', '03/14/2026'],
  ['Account', '004721'],
]

export function Welcome() {
  return (
    <section className={styles.welcome} aria-label="Add forms">
      <div className={styles.zone}>
        <Illustration />
        <h1>Turn forms into data</h1>
        <p>Drop scans, photos or PDFs here, or a whole folder. Botyard finds each field and reads what is in it.</p>
        <div className={styles.buttons}>
          <Button size="3" onClick={addFiles}>
            <FilePlus2 /> Choose files
          </Button>
          <QuietButton size="3" onClick={addFolder}>
            <FolderOpen /> Choose a folder
          </QuietButton>
        </div>
        <Button variant="ghost" onClick={addSamples}>
          Try a sample <ArrowRight />
        </Button>
      </div>
      <ul className={styles.points}>
        {POINTS.map(({ Icon, title, text }) => (
          <li key={title}>
            <Icon />
            <strong>{title}</strong>
            <span>{text}</span>
          </li>
        ))}
      </ul>
    </section>
  )
}

function Illustration() {
  return (
    <div className={styles.illustration} aria-hidden>
      <div className={styles.paper}>
        <b />
        {PICTURED.map(([name, value]) => (
          <div key={name}>
            <i />
            <span>{value}</span>
          </div>
        ))}
      </div>
      <ArrowRight />
      <div className={styles.table}>
        {PICTURED.map(([name, value]) => (
          <div key={name}>
            <span>{name}</span>
            {value}
            <Check />
          </div>
        ))}
      </div>
    </div>
  )
}
