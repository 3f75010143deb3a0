import { useEffect, type RefObject } from 'react'
import type { FieldBox } from '../../../src-main/contract/forms.ts'

/** Scrolls the page to a box when it is selected, and when it moves. */
export function useInView(button: RefObject<HTMLElement | null>, isSelected: boolean, box: FieldBox): void {
  useEffect(() => {
    // A box under the pointer is in view already, and scrolling would move it.
    if (isSelected && !button.current?.matches(':active'))
      button.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  }, [isSelected, box, button])
}
