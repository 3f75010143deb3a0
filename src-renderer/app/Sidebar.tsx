import { Boxes } from 'lucide-react'
import { screenNames } from '../../src-main/contract/ipc/system.ts'
import { goTo, useNavigation } from './navigation.ts'
import { screens } from './screens.ts'
import styles from './Sidebar.module.css'

export function Sidebar() {
  const current = useNavigation((state) => state.screen)
  return (
    <nav className={styles.sidebar} aria-label="Screens">
      <div className={styles.brand}>
        <span className={styles.mark}>
          <Boxes />
        </span>
        Botyard
      </div>
      {screenNames.map((name) => {
        const { Icon, Badge } = screens[name]
        return (
          <button
            key={name}
            className={styles.entry}
            aria-current={name === current && 'page'}
            onClick={() => goTo(name)}
          >
            <Icon />
            <span className={styles.name}>{name}</span>
            {Badge && <Badge />}
          </button>
        )
      })}
    </nav>
  )
}
