import { modelOf } from '../../src-main/common/bot-settings.ts'
import { ModelPicker } from '../models/ModelPicker.tsx'
import { Step, type StepProps } from './controls.tsx'

export function ModelStep({ bot: { settings }, edit, context }: StepProps) {
  return (
    <Step number={4} title="Model">
      <ModelPicker
        value={settings.model_provider ? modelOf(settings, context.defaults ?? {}) : settings.model}
        onChange={(model) => edit({ model: model?.trim() || null, model_provider: null })}
      />
    </Step>
  )
}
