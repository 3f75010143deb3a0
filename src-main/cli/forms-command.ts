import { Option, type Command } from 'commander'
import { exportFormatSchema, formTypesInWords } from '../contract/forms.ts'
import type { Engine } from '../engine.ts'
import type { ExtractFlags } from './forms-extract.ts'
import { jsonOption } from './options.ts'
import { print, asListed, printJson, printTable, printUnreadable, report } from './output.ts'

export function addFormsCommand(program: Command, engine: Engine): void {
  const forms = program.command('forms').description('read the fields of scanned and PDF forms')

  forms
    .command('extract')
    .description('find the fields of forms, and what is written in them')
    .argument('<file|dir...>', `${formTypesInWords} files, or folders of them`)
    .option('--out <dir>', 'write files there instead of printing')
    .addOption(
      new Option('--format <format>', 'schema is JSON Schema').choices(exportFormatSchema.options).default('json'),
    )
    .option('--template <name|file>', 'read each as a copy of this saved template or JSON result')
    .option('--model <provider/name>', 'let a model refine names, types and doubtful values')
    .action(async (paths: string[], flags: ExtractFlags) => {
      const [desk, { extractForms }] = await Promise.all([engine.forms(), import('./forms-extract.ts')])
      process.exitCode = await extractForms(desk, paths, flags)
    })

  forms
    .command('models')
    .description('download the OCR models now, and show where they are')
    .option('--from <folder>', 'copy them from this folder instead')
    .addOption(jsonOption())
    .action(async ({ from, json }: { from?: string; json?: boolean }) => {
      const { models } = await engine.forms()
      const paths = await (from === undefined ? models.get() : models.add(from))
      if (json) printJson(paths)
      else print(`${paths.detector}\n${paths.recogniser}`)
    })

  addTemplateCommands(forms.command('templates').description('keep forms to read other copies by'), engine)
  addLanguageCommands(forms.command('languages').description('add languages that the OCR models lack'), engine)
}

function addTemplateCommands(command: Command, engine: Engine): void {
  command
    .command('list')
    .description('show the saved templates')
    .addOption(jsonOption())
    .action(async ({ json }: { json?: boolean }) => {
      const { items: templates, unreadable } = await (await engine.forms()).templates.list()
      if (json) return printJson([...templates, ...unreadable.map((item) => ({ name: item.id, ...asListed(item) }))])
      if (templates.length + unreadable.length === 0) return report('No template is saved.\n')
      printUnreadable(unreadable)
      printTable(templates.map(({ name, fieldCount, source }) => [name, `${fieldCount} fields`, source]))
    })

  command
    .command('save')
    .description('save a JSON result as a template, without its values')
    .argument('<name>')
    .argument('<file>', 'what "forms extract" gave for one form')
    .action(async (name: string, file: string) => {
      const { templates } = await engine.forms()
      await templates.save(name, await templates.read(file))
      report(`Saved the template "${name}".\n`)
    })

  command
    .command('remove')
    .description("move a template to the workspace's trash")
    .argument('<name>')
    .action(async (name: string) => {
      await (await engine.forms()).templates.remove(name)
      report(`Removed the template "${name}".\n`)
    })
}

function addLanguageCommands(command: Command, engine: Engine): void {
  command
    .command('list')
    .description('show the languages and their codes')
    .addOption(jsonOption())
    .action(async ({ json }: { json?: boolean }) => {
      const languages = await (await engine.forms()).languages.list()
      if (json) printJson(languages)
      else
        printTable(
          languages.map(({ code, name, builtIn, installed }) => [
            code,
            name,
            builtIn ? 'built in' : '',
            installed ? 'added' : '',
          ]),
        )
    })

  command
    .command('add')
    .description('download a language, or add it from a file')
    .argument('<code|file>', 'such as deu, or deu.traineddata')
    .action(async (codeOrFile: string) => {
      const { languages } = await engine.forms()
      await (/[./\\]/.test(codeOrFile) ? languages.addFile(codeOrFile) : languages.add(codeOrFile))
      report(`Added ${codeOrFile}.\n`)
    })

  command
    .command('remove')
    .description('stop using a language')
    .argument('<code>')
    .action(async (code: string) => {
      await (await engine.forms()).languages.remove(code)
      report(`Removed ${code}.\n`)
    })
}
