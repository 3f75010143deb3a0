import { Button, DropdownMenu } from '@radix-ui/themes'
import { Download } from 'lucide-react'
import type { ComponentProps } from 'react'

const FORMATS = [
  ['xlsx', 'Excel workbook…'],
  ['csv', 'CSV…'],
  ['json', 'JSON…'],
] as const

export type TableFormat = (typeof FORMATS)[number][0]

export function ExportButton(props: ComponentProps<typeof Button>) {
  return (
    <Button size="1" {...props}>
      <Download />
      Export
    </Button>
  )
}

export function FormatItems({ onPick }: { onPick: (format: TableFormat) => void }) {
  return FORMATS.map(([format, name]) => (
    <DropdownMenu.Item key={format} onSelect={() => onPick(format)}>
      {name}
    </DropdownMenu.Item>
  ))
}
