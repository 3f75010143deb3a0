import { IconButton, type IconButtonProps } from '@radix-ui/themes'

export function ToolButton({ label, ...props }: IconButtonProps & { label: string }) {
  return <IconButton size="1" variant="ghost" color="gray" aria-label={label} title={label} {...props} />
}
