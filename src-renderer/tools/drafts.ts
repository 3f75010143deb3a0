import { guardUnsavedWork } from '../app/unsaved.ts'
import { createSessionStore } from '../ui/stores.ts'

export interface Draft {
  text: string
  /** What the file held when the editing began. */
  basedOn: string
}

/** Unsaved text, by file. */
export const useDrafts = createSessionStore<Record<string, Draft>>('tool-drafts', {})

guardUnsavedWork(() => Object.keys(useDrafts.getState()).length > 0)

export function setDraft(file: string, draft?: Draft): void {
  const { [file]: replaced, ...others } = useDrafts.getState()
  useDrafts.setState(draft && draft.text !== draft.basedOn ? { ...others, [file]: draft } : others, true)
}
