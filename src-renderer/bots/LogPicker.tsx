import { ScrollText } from 'lucide-react'
import { admitDropped, call } from '../ipc/client.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { useDrop } from '../ui/use-drop.ts'
import { PathLine } from './controls.tsx'
import { runOrShowError } from './dialog-store.ts'
import { useBuilder } from './store.ts'

function chooseLog(bot: string, pick: () => Promise<string | undefined>): void {
  runOrShowError('No log was added', async () => {
    const path = await pick()
    if (path) useBuilder.setState({ log: { bot, path } })
  })
}

export function useLogDrop(bot: string) {
  return useDrop((files) => chooseLog(bot, async () => (await admitDropped(files))[0]?.path))
}

/** A log belongs to a run, so it is not saved with the bot. */
export function LogPicker({ bot, log }: { bot: string; log?: string }) {
  if (log) return <PathLine icon={<ScrollText />} path={log} onRemove={() => useBuilder.setState({ log: undefined })} />
  const pick = () => chooseLog(bot, async () => (await call('system.pickFiles'))[0])
  return (
    <div>
      <QuietButton size="1" onClick={pick}>
        <ScrollText /> Add a log…
      </QuietButton>
    </div>
  )
}
