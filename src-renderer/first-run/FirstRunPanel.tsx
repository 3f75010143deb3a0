import { lazy, Suspense, useEffect, useState } from 'react'
import { useMenuCommand } from '../app/menu.ts'
import { call } from '../ipc/client.ts'

const GettingStarted = lazy(async () => ({ default: (await import('./GettingStarted.tsx')).GettingStarted }))

export function FirstRunPanel() {
  const [isOpen, setOpen] = useState<boolean>()
  useMenuCommand('first-run', () => setOpen(true))
  useEffect(() => {
    void call('settings.firstRunIsDismissed').then((isDismissed) => setOpen((chosen) => chosen ?? !isDismissed))
  }, [])
  function dismiss() {
    setOpen(false)
    // In a workspace that cannot be written, the panel only comes back at the next start.
    call('settings.dismissFirstRun').catch(() => {})
  }
  return <Suspense>{isOpen && <GettingStarted onDismiss={dismiss} />}</Suspense>
}
