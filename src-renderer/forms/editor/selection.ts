import { useEffect, useRef, type RefObject } from 'react'
import { useStore } from 'zustand'
import type { FieldBox } from '../../../src-main/contract/forms.ts'
import type { Draft, FocusTarget } from './drafts.ts'

/** A ref for a control that takes the focus when `select` asks for it, even if it is drawn only afterwards. */
export function useFocusRequest<Control extends HTMLElement>(draft: Draft, key: number, target: FocusTarget) {
  const control = useRef<Control>(null)
  const isAsked = useStore(draft, ({ selected, focus }) => selected === key && focus === target)
  useEffect(() => {
    if (!isAsked) return
    control.current?.focus({ preventScroll: true })
    if (control.current instanceof HTMLInputElement) control.current.select()
    draft.setState({ focus: undefined })
  }, [isAsked, draft])
  return control
}

/** Scrolls the page to a box when it is selected, and when it moves. */
export function useInView(button: RefObject<HTMLElement | null>, isSelected: boolean, box: FieldBox): void {
  useEffect(() => {
    // A box under the pointer is in view already, and scrolling would move it.
    if (isSelected && !button.current?.matches(':active'))
      button.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  }, [isSelected, box, button])
}
