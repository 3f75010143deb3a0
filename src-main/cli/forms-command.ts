import { Option, type Command } from 'commander'
import { exportFormatSchema, formTypesInWords } from '../contract/forms.ts'
import type { Engine } from '../engine.ts'
import type { ExtractFlags } from './forms-extract.ts'
import { jsonCommand, jsonOption, subcommand, type JsonFlag } from './options.ts'
import { print, printJson, printList, report } from './output.ts'

export function addFormsCommand(program: Command, engine: Engine): void {
  const forms = subcommand(program, 'forms', 'read the fields of scanned and PDF forms')

  subcommand(forms, 'extract', 'find the fields of forms, and what is written in them')
    .argument('<file|dir...>', `${formTypesInWords} files, or folders of them`)
    .option('--out <dir>', 'write files there instead of printing')
    .addOption(
      new Option('--format <format>', 'a table, JSON, a fillable PDF or JSON Schema')
        .choices(exportFormatSchema.options)
        .default('json'),
    )
    .option(
      '--template <name|file>',
      'read by this saved template or JSON result (repeatable); auto tries all saved ones',
      (one: string, all: string[] = []) => [...all, one],
    )
    .option('--fields <list>', 'exactly these, as in "Date, Total", from any layout; or invoice, or receipt')
    .option('--model <provider/name>', 'let a model refine names, types and doubtful values')
    .action(async (paths: string[], flags: ExtractFlags) => {
      const [opened, { extractForms }] = await Promise.all([engine.forms(), import('./forms-extract.ts')])
      process.exitCode = await extractForms(opened, paths, flags)
    })

  subcommand(forms, 'models', 'download the OCR models now, and show where they are')
    .option('--from <folder>', 'copy them from this folder instead')
    .addOption(jsonOption())
    .action(async ({ from, json }: { from?: string; json?: boolean }) => {
      const { models } = await engine.forms()
      const paths = await (from === undefined ? models.get() : models.add(from))
      if (json) printJson(paths)
      else print(`${paths.detector}\n${paths.recogniser}`)
    })

  addTemplateCommands(subcommand(forms, 'templates', 'keep forms to read other copies by'), engine)
  addLanguageCommands(subcommand(forms, 'languages', 'add languages that the OCR models lack'), engine)
}

function addTemplateCommands(command: Command, engine: Engine): void {
  jsonCommand(command, 'list', 'show the saved templates').action(async ({ json }: JsonFlag) => {
    const { items, unreadable } = await (await engine.forms()).templates.list()
    printList(json, {
      items,
      unreadable: unreadable.map((item) => ({ name: item.id, ...item })),
      row: ({ name, fieldCount, source }) => [name, `${fieldCount} fields`, source],
      whenEmpty: 'No template is saved.',
    })
  })

  subcommand(command, 'save <name>', 'save a JSON result as a template, without its values')
    .argument('<file>', 'what "forms extract" gave for one form')
    .action(async (name: string, file: string) => {
      const { templates } = await engine.forms()
      await templates.save(name, await templates.read(file))
      report(`Saved the template "${name}".\n`)
    })

  subcommand(command, 'remove <name>', "move a template to the workspace's trash").action(async (name: string) => {
    await (await engine.forms()).templates.remove(name)
    report(`Removed the template "${name}".\n`)
  })
}

function addLanguageCommands(command: Command, engine: Engine): void {
  jsonCommand(command, 'list', 'show the languages and their codes').action(async ({ json }: JsonFlag) => {
    printList(json, {
      items: await (await engine.forms()).languages.list(),
      row: ({ code, name, builtIn, installed }) => [code, name, builtIn ? 'built in' : '', installed ? 'added' : ''],
      whenEmpty: 'No language is known.',
    })
  })

  subcommand(command, 'add', 'download a language, or add it from a file')
    .argument('<code|file>', 'such as deu, or deu.traineddata')
    .action(async (codeOrFile: string) => {
      const { languages } = await engine.forms()
      await (/[./\\]/.test(codeOrFile) ? languages.addFile(codeOrFile) : languages.add(codeOrFile))
      report(`Added ${codeOrFile}.\n`)
    })

  subcommand(command, 'remove <code>', 'stop using a language').action(async (code: string) => {
    await (await engine.forms()).languages.remove(code)
    report(`Removed ${code}.\n`)
  })
}
