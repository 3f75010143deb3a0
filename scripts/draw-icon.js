// Renders resources/icon.svg for the window and for Linux. macOS and Windows get theirs from the SVG when packaged.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Vips from 'wasm-vips'
import { root } from './setup/shell.js'

const vips = await Vips({ dynamicLibraries: ['vips-resvg.wasm'] })
const icon = vips.Image.thumbnailBuffer(readFileSync(join(root, 'resources', 'icon.svg')), 256)
writeFileSync(join(root, 'resources', 'icon.png'), icon.pngsaveBuffer({ compression: 9, keep: 'none' }))
vips.shutdown()
