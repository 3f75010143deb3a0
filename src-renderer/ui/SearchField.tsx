import { TextField } from '@radix-ui/themes'
import { Search } from 'lucide-react'
import type { ComponentProps } from 'react'

export function SearchField(props: ComponentProps<typeof TextField.Root>) {
  return (
    <TextField.Root {...props}>
      <TextField.Slot>
        <Search />
      </TextField.Slot>
    </TextField.Root>
  )
}
