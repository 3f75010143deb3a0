import type { SyntheticEvent } from 'react'

/** A form's `onSubmit`. It stops there, since React would pass a dialog's on to the form that opened it. */
export const submitHandler = (submit: () => void) => (event: SyntheticEvent) => {
  event.preventDefault()
  event.stopPropagation()
  submit()
}
