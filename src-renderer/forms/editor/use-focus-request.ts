import { useEffect, useRef } from 'react'
import { useStore } from 'zustand'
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
