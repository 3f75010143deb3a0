import { FileWarning } from 'lucide-react'
import { Button } from '@radix-ui/themes'
import type { YamlProblem } from '../../src-main/common/yaml-check.ts'
import { EmptyState } from '../ui/EmptyState.tsx'
import { FileInputs, Form, Input, List, PlaceSelect, Row } from './FormControls.tsx'
import styles from './ToolForm.module.css'
import { formValuesOf, type ListKey } from './form-values.ts'
import { edit, useToolView, type OpenTool } from './store.ts'

const EXTERNAL_HELP: Record<string, string> = {
  command: 'The program, then one argument a row. {name} stands for a parameter, which you declare in the YAML.',
  install_commands: 'Run on this computer, as you, at the start of each run.',
  files_to_copy: 'Copied for each run to the tool’s own working folder, or to a full path on this computer.',
  env_variables: 'Only names, such as API_TOKEN. The tool gets them, and the sandbox does not.',
  setup_commands: 'Run on this computer, in the tool’s own working folder.',
  uninstall_commands: 'Run on this computer at the end of each run, also after a failure.',
}

export function ToolForm({ tool, problems }: { tool: OpenTool; problems: YamlProblem[] }) {
  const values = formValuesOf(tool.text)
  if (!values) {
    const [problem] = problems
    return (
      <EmptyState
        icon={<FileWarning />}
        title="The form cannot show this file"
        advice={problem ? `Line ${problem.line}: ${problem.message}` : 'It uses YAML that has no field here.'}
        action={<Button onClick={() => useToolView.setState({ view: 'yaml' })}>Open the YAML</Button>}
      />
    )
  }
  const isExternal = values.tool_type === 'external'
  const helpOn = (key: string) => (isExternal ? EXTERNAL_HELP[key] : undefined)
  const list = (key: ListKey, label: string, noun = `${label.toLowerCase()} command`) => (
    <Row name={key} label={label} help={helpOn(key)}>
      <List name={key} noun={noun} blank="" items={values[key]}>
        {(value, path, label) => (
          <Input {...{ value, path, label }} kind={key === 'env_variables' ? 'code' : 'command'} />
        )}
      </List>
    </Row>
  )
  return (
    <Form value={{ readOnly: tool.builtIn, problems, change: (how) => edit(tool, how(tool.text)) }}>
      <div className={styles.scroller}>
        <div className={styles.form}>
          <Row name="name" label="Name">
            <Input path={['name']} label="Name" value={values.name} />
          </Row>
          <Row name="description" label="Description">
            <Input path={['description']} label="Description" value={values.description} kind="prose" />
          </Row>
          <Row name="usage_instructions_to_llm" label="Instructions">
            <Input
              path={['usage_instructions_to_llm']}
              label="Instructions"
              value={values.usage_instructions_to_llm}
              kind="command"
            />
          </Row>
          <Row name="tool_type" label="Runs">
            <PlaceSelect value={values.tool_type} />
          </Row>
          {(isExternal || values.command.length > 0) && list('command', 'Command', 'argument')}
          {list('install_commands', 'Install')}
          {list('verify_commands', 'Verify')}
          <Row name="files_to_copy" label="Files" help={helpOn('files_to_copy')}>
            <List name="files_to_copy" noun="file" blank={{ src: '', dest: '' }} items={values.files_to_copy}>
              {(file, path, label) => <FileInputs {...{ file, path, label, isExternal }} />}
            </List>
          </Row>
          {list('env_variables', 'Secrets', 'secret')}
          {list('setup_commands', 'Setup')}
          {list('uninstall_commands', 'Uninstall')}
        </div>
      </div>
    </Form>
  )
}
