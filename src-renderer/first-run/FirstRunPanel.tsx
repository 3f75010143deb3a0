import { useQuery } from '@tanstack/react-query'
import { lazy, Suspense } from 'react'
import { useMenuCommand } from '../app/menu.ts'
import { goTo, useNavigation } from '../app/navigation.ts'
import { ipcQuery } from '../ipc/queries.ts'
import { dismissFirstRun, useFirstRun } from './store.ts'

const GettingStarted = lazy(async () => ({ default: (await import('./GettingStarted.tsx')).GettingStarted }))

export function FirstRunPanel() {
  const { data: isDismissed } = useQuery(ipcQuery('settings.firstRunIsDismissed'))
  const isOpen = useFirstRun((state) => state.isOpen) ?? isDismissed === false
  // Forms need none of what the panel sets up.
  const isOnForms = useNavigation((state) => state.screen === 'Forms')
  useMenuCommand('first-run', () => {
    useFirstRun.setState({ isOpen: true })
    if (isOnForms) goTo('Bots')
  })
  return <Suspense>{isOpen && !isOnForms && <GettingStarted onDismiss={dismissFirstRun} />}</Suspense>
}
