import { Button, IconButton } from '@radix-ui/themes'
import type { ComponentProps } from 'react'

/** Any button but the main one. It never submits a form. */
export function QuietButton(props: ComponentProps<typeof Button>) {
  return <Button type="button" variant="surface" color="gray" highContrast {...props} />
}

/** A bare icon. */
export function GhostIconButton({ label, ...props }: ComponentProps<typeof IconButton> & { label: string }) {
  return <IconButton type="button" size="1" variant="ghost" color="gray" aria-label={label} title={label} {...props} />
}
