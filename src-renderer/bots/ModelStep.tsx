import { modelOf } from '../../src-main/contract/bot-changes.ts'
import { ModelPicker } from '../models/ModelPicker.tsx'
import { Step, type StepProps } from './controls.tsx'

export function ModelStep({ bot: { settings }, edit, around }: StepProps) {
  return (
    <Step number={4} title="Model">
      <ModelPicker
        value={settings.model_provider ? modelOf(settings, around.defaults ?? {}) : settings.model}
        onChange={(model) => edit({ model: model?.trim() || null, model_provider: null })}
      />
    </Step>
  )
}
