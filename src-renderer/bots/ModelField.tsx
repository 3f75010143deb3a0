import { TextField } from '@radix-ui/themes'
import type { Bot } from '../../src-main/contract/bot.ts'
import { Field } from '../ui/Field.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { useDefaultModel } from '../workspace/store.ts'
import { editDraft, useRunDraft } from './store.ts'

export function ModelField({ bot: { settings } }: { bot: Bot }) {
  const typed = useRunDraft((draft) => draft.model)
  const { value: workspaceModel, problem } = useDefaultModel()
  const botModel = settings.model && [settings.model_provider, settings.model].filter(Boolean).join('/')
  const usual = botModel ?? workspaceModel
  return (
    <Field label="Model" help="The provider is openai, azure-openai, anthropic, ollama-local or openai-compatible.">
      <TextField.Root
        aria-label="Model"
        placeholder={usual ?? 'provider/name'}
        value={typed ?? usual ?? ''}
        onChange={(event) => editDraft({ model: event.target.value })}
      />
      <ProblemNote problem={problem} />
    </Field>
  )
}
