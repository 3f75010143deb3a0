import { Button, DropdownMenu } from '@radix-ui/themes'
import { Download } from 'lucide-react'
import { Fragment } from 'react'
import { exportForms } from './actions.ts'
import { openDialog } from './dialogs/store.ts'

const FORMATS = [
  ['xlsx', 'Excel workbook…'],
  ['csv', 'CSV…'],
  ['json', 'JSON…'],
] as const

interface ExportMenuProps {
  scopes: { title: string; ids: string[] }[]
  /** The document whose fields make the JSON Schema. */
  schemaOf?: string
}

export function ExportMenu({ scopes, schemaOf }: ExportMenuProps) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger disabled={scopes.length === 0}>
        <Button size="1">
          <Download /> Export
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Content variant="soft" color="gray" align="end">
        {scopes.map(({ title, ids }, index) => (
          <Fragment key={title}>
            {index > 0 && <DropdownMenu.Separator />}
            <DropdownMenu.Group aria-label={title}>
              <DropdownMenu.Label style={{ color: 'var(--gray-11)' }}>{title}</DropdownMenu.Label>
              {FORMATS.map(([format, name]) => (
                <DropdownMenu.Item key={format} onSelect={() => exportForms(ids, format)}>
                  {name}
                </DropdownMenu.Item>
              ))}
              {index === 0 && schemaOf && (
                <DropdownMenu.Item onSelect={() => openDialog({ kind: 'schema', id: schemaOf })}>
                  JSON Schema, with a preview…
                </DropdownMenu.Item>
              )}
            </DropdownMenu.Group>
          </Fragment>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  )
}
