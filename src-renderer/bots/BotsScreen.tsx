import { Flex } from '@radix-ui/themes'
import { Bot as BotIcon } from 'lucide-react'
import type { Bot } from '../../src-main/contract/bot.ts'
import { DetailPane, ListPane, ListRow } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { BrokenFiles } from '../workspace/BrokenFiles.tsx'
import { useBots } from '../workspace/store.ts'
import { RunForm } from './RunForm.tsx'
import { editDraft, useRunDraft } from './store.ts'

const nameOf = (bot: Bot) => bot.settings.name ?? bot.id

export function BotsScreen() {
  const { value: bots, problem } = useBots()
  const chosenId = useRunDraft((draft) => draft.bot)
  const chosen = bots?.items.find((bot) => bot.id === chosenId) ?? bots?.items[0]
  return (
    <>
      <ListPane title="Bots">
        {bots?.items.map((bot) => (
          <ListRow
            key={bot.id}
            icon={<BotIcon />}
            title={nameOf(bot)}
            detail={bot.settings.description}
            selected={bot === chosen}
            onSelect={() => editDraft({ bot: bot.id })}
          />
        ))}
      </ListPane>
      <DetailPane title="New run">
        <Flex direction="column" align="center" overflowY="auto" p="5">
          <Flex direction="column" gap="4" width="100%" maxWidth="680px">
            <ProblemNote problem={problem} />
            <BrokenFiles files={bots?.broken} />
            {chosen && <RunForm bot={chosen} name={nameOf(chosen)} />}
          </Flex>
        </Flex>
      </DetailPane>
    </>
  )
}
