import { Download } from 'lucide-react'
import { Button, DropdownMenu } from '@radix-ui/themes'
import { Fragment, type ComponentProps } from 'react'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { Menu } from '../ui/Menu.tsx'
import { exportForms } from './actions.ts'
import { openDialog } from './store.ts'

interface ExportMenuProps {
  scopes: { title: string; documents: DocumentSummary[] }[]
  /** The document whose fields make the JSON Schema. */
  schemaOf?: string
}

export function ExportMenu({ scopes, schemaOf }: ExportMenuProps) {
  return (
    <Menu trigger={<ExportButton disabled={scopes.length === 0} />}>
      {scopes.map(({ title, documents }, index) => (
        <Fragment key={title}>
          {index > 0 && <DropdownMenu.Separator />}
          <DropdownMenu.Group aria-label={title}>
            <DropdownMenu.Label style={{ color: 'var(--gray-11)' }}>{title}</DropdownMenu.Label>
            <FormatItems onPick={(format) => exportForms(documents, format)} />
            <DropdownMenu.Item onSelect={() => exportForms(documents, 'pdf')}>Fillable PDF…</DropdownMenu.Item>
            {index === 0 && schemaOf && (
              <DropdownMenu.Item onSelect={() => openDialog({ kind: 'schema', id: schemaOf })}>
                JSON Schema, with a preview…
              </DropdownMenu.Item>
            )}
          </DropdownMenu.Group>
        </Fragment>
      ))}
    </Menu>
  )
}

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
