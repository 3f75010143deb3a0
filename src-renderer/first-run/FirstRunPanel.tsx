import { useQuery } from '@tanstack/react-query'
import { lazy, Suspense, useState } from 'react'
import { useMenuCommand } from '../app/menu.ts'
import { goTo, useNavigation } from '../app/navigation.ts'
import { call } from '../ipc/client.ts'
import { ipcQuery } from '../ipc/queries.ts'

const GettingStarted = lazy(async () => ({ default: (await import('./GettingStarted.tsx')).GettingStarted }))

export function FirstRunPanel() {
  const { data: isDismissed } = useQuery(ipcQuery('settings.firstRunIsDismissed'))
  const [chosen, setOpen] = useState<boolean>()
  const isOpen = chosen ?? isDismissed === false
  // Forms need none of what the panel sets up.
  const isOnForms = useNavigation((state) => state.screen === 'Forms')
  useMenuCommand('first-run', () => {
    setOpen(true)
    if (isOnForms) goTo('Bots')
  })

  function dismiss() {
    setOpen(false)
    // In a workspace that cannot be written, the panel only comes back at the next start.
    call('settings.dismissFirstRun').catch(() => {})
  }
  return <Suspense>{isOpen && !isOnForms && <GettingStarted onDismiss={dismiss} />}</Suspense>
}
