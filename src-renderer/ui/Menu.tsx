import { DropdownMenu, IconButton } from '@radix-ui/themes'
import { Ellipsis } from 'lucide-react'
import type { ComponentProps, ReactElement, ReactNode } from 'react'

interface MenuProps {
  trigger: ReactElement
  align?: 'start' | 'end'
  children: ReactNode
}

export function Menu({ trigger, align = 'end', children }: MenuProps) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Content variant="soft" color="gray" align={align}>
        {children}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  )
}

type MoreMenuProps = Omit<MenuProps, 'trigger'> & ComponentProps<typeof IconButton>

/** The menu behind a ⋯ button, which takes the other props. */
export function MoreMenu({ align, children, ...button }: MoreMenuProps) {
  const trigger = (
    <IconButton size="1" variant="surface" color="gray" aria-label="More actions" {...button}>
      <Ellipsis />
    </IconButton>
  )
  return (
    <Menu trigger={trigger} align={align}>
      {children}
    </Menu>
  )
}
