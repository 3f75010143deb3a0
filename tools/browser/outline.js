// Runs in the page. Gives its visible text, with a number on each thing that can be clicked or typed in.
// eslint-disable-next-line @typescript-eslint/no-unused-vars -- browser.py calls it
function outline() {
  const ROLES = /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|combobox|textbox|searchbox)$/
  const elements = (window[Symbol.for('browser.elements')] ??= [])
  const numbers = new Map(elements.map((element, index) => [element, index + 1]))
  const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').trim()
  const clip = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text)
  const numberOf = (element) => numbers.get(element) ?? elements.push(element)

  function kindOf(element, style) {
    const tag = element.localName
    const role = element.getAttribute('role') ?? ''
    if (tag === 'input') return /^(submit|reset|image)$/.test(element.type) ? 'button' : element.type
    if (tag === 'select') return 'list'
    if (tag === 'textarea' || element.isContentEditable) return 'text'
    if (ROLES.test(role)) return role
    if (tag === 'a' && element.hasAttribute('href')) return 'link'
    if (tag === 'button' || tag === 'summary') return 'button'
    // Scripts make anything clickable, and only the cursor tells.
    const looksClickable = element.hasAttribute('onclick') || style.cursor === 'pointer'
    const isSmall = () => element.textContent.length < 200 && !element.querySelector('a, button, input, select')
    return looksClickable && !element.control && !element.closest('label') && isSmall() ? 'button' : undefined
  }

  function describe(element, kind) {
    const isField = element.matches('input, select, textarea') || element.isContentEditable
    const names = [
      !isField && element.innerText,
      element.getAttribute('aria-label'),
      [...(element.labels?.[0]?.childNodes ?? [])].map((node) => (node === element ? '' : node.textContent)).join(''),
      kind === 'button' && element.value,
      ...['placeholder', 'title', 'alt', 'name'].map((name) => element.getAttribute(name)),
      element.querySelector('img')?.alt,
      element.getAttribute('href'),
    ]
    let text = `${numberOf(element)} ${kind}: ${clip(names.map((name) => tidy(name || '')).find(Boolean) ?? '', 300)}`
    if (kind === 'list') {
      const options = [...element.options].map((option) => tidy(option.text) + (option.selected ? ' (chosen)' : ''))
      text += ` = ${clip(options.join(' | '), 600)}`
    } else if (/^(checkbox|radio|switch)$/.test(kind)) {
      text += (element.checked ?? element.ariaChecked === 'true') ? ' (ticked)' : ' (not ticked)'
    } else if (isField && kind !== 'button') {
      const value = element.value ?? element.innerText
      text += ` = ${JSON.stringify(kind === 'password' ? '*'.repeat(value.length) : clip(value, 300))}`
    }
    return ` [${text}${element.disabled ? ' (disabled)' : ''}] `
  }

  function textOf(node, keepsLines) {
    if (node.nodeType === Node.TEXT_NODE) return keepsLines ? node.data : node.data.replace(/\s+/g, ' ')
    if (node.nodeType !== Node.ELEMENT_NODE) return ''
    const tag = node.localName
    const style = getComputedStyle(node)
    if (style.display !== 'contents' && !node.checkVisibility({ visibilityProperty: true })) return ''
    if (tag === 'br') return '\n'
    if (tag === 'iframe' || tag === 'frame') return node.src ? `\n(frame, open it to read it: ${node.src})\n` : ''

    const kind = kindOf(node, style)
    let text = kind ? describe(node, kind) : tag === 'img' && node.alt ? ` (picture: ${tidy(node.alt)}) ` : ''
    if (!kind) {
      const slotted = tag === 'slot' ? node.assignedNodes({ flatten: true }) : undefined
      const isFolded = tag === 'details' && !node.open
      const children = isFolded ? node.querySelectorAll(':scope > summary') : (node.shadowRoot ?? node).childNodes
      for (const child of slotted ?? children) text += textOf(child, style.whiteSpace.startsWith('pre'))
    }
    if (style.display === 'table-cell') return text.length < 300 ? `${tidy(text)} | ` : `\n${text}\n`
    if (/^(inline|contents)/.test(style.display) || !text.trim()) return text
    const mark = /^h[1-6]$/.test(tag) ? `${'#'.repeat(tag[1])} ` : tag === 'li' ? '- ' : ''
    return `\n${mark}${text.trim()}\n`
  }

  const lines = textOf(document.body ?? document.documentElement).split('\n')
  const text = lines.map((line) => tidy(line).replace(/ \|$/, '')).filter(Boolean)
  return { title: tidy(document.title).toWellFormed(), text: text.join('\n').toWellFormed() }
}
