import { Menu, type BrowserWindow, type ContextMenuParams } from 'electron'

export function showContextMenu(
  window: BrowserWindow,
  { isEditable, selectionText, editFlags }: ContextMenuParams,
): void {
  if (!isEditable && !selectionText) return
  Menu.buildFromTemplate([
    { role: 'cut', visible: isEditable, enabled: editFlags.canCut },
    { role: 'copy', enabled: editFlags.canCopy },
    { role: 'paste', visible: isEditable, enabled: editFlags.canPaste },
    { role: 'selectAll', visible: isEditable },
  ]).popup({ window })
}
