import { DropdownMenu } from '@radix-ui/themes'
import { Fragment } from 'react'
import { Menu } from '../ui/Menu.tsx'
import { exportForms } from './actions.ts'
import { openDialog } from './dialogs/store.ts'
import { ExportButton, FormatItems } from './export-controls.tsx'

interface ExportMenuProps {
  scopes: { title: string; ids: string[] }[]
  /** The document whose fields make the JSON Schema. */
  schemaOf?: string
}

export function ExportMenu({ scopes, schemaOf }: ExportMenuProps) {
  return (
    <Menu trigger={<ExportButton disabled={scopes.length === 0} />}>
      {scopes.map(({ title, ids }, index) => (
        <Fragment key={title}>
          {index > 0 && <DropdownMenu.Separator />}
          <DropdownMenu.Group aria-label={title}>
            <DropdownMenu.Label style={{ color: 'var(--gray-11)' }}>{title}</DropdownMenu.Label>
            <FormatItems onPick={(format) => exportForms(ids, format)} />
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
