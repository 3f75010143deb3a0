import { lazy, Suspense, useEffect, useState } from 'react'
import { useMenuCommand } from '../app/menu.ts'
import { goTo, useNavigation } from '../app/navigation.ts'
import { call } from '../ipc/client.ts'

const GettingStarted = lazy(async () => ({ default: (await import('./GettingStarted.tsx')).GettingStarted }))

export function FirstRunPanel() {
  const [isOpen, setOpen] = useState<boolean>()
  // Forms need none of what the panel sets up.
  const isOnForms = useNavigation((state) => state.screen === 'Forms')
  useMenuCommand('first-run', () => {
    setOpen(true)
    if (isOnForms) goTo('Bots')
  })
  useEffect(() => {
    void call('settings.firstRunIsDismissed').then((isDismissed) => setOpen((chosen) => chosen ?? !isDismissed))
  }, [])
  function dismiss() {
    setOpen(false)
    // In a workspace that cannot be written, the panel only comes back at the next start.
    call('settings.dismissFirstRun').catch(() => {})
  }
  return <Suspense>{isOpen && !isOnForms && <GettingStarted onDismiss={dismiss} />}</Suspense>
}
