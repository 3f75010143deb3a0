// What the keys mean. Their names, choices and defaults come from the schemas, and a key that is missing here is an error.

export const CONFIG = {
  'runtime.agent_timeout_seconds': 'The time for a run.',
  'runtime.command_timeout_seconds': 'The time for a command, unless the model asks for more.',
  'llm.provider llm.model': 'The model for a bot that names none.',
  'llm.api_key llm.base_url': 'These apply only to that provider.',
  'llm.temperature': 'It is never sent to Anthropic.',
  'llm.max_new_tokens': 'The limit on one reply, reasoning included. At Anthropic it is 16,000 unless set.',
  'llm.reasoning_effort': 'Such as `low` or `high`. It turns on thinking at Anthropic and Ollama.',
  'llm.max_tool_iterations': 'The steps in a run.',
  'llm.request_timeout_seconds': 'The wait for an answer to begin. Node itself gives up at 300.',
  'llm.retry_attempts':
    'The retries after a server error, a timeout or a failed connection. 0 also forbids waiting out a rate limit.',
  'llm.system_prompt_file llm.system_prompt':
    "These replace the Assistant's job. `prompts/main_agent_system.md` ranks between them.",
  'llm.prompts_dir': 'The folder of prompts.',
  'providers.NAME.api_key providers.NAME.base_url providers.NAME.headers':
    'The key, the address and further request headers.',
  'providers.NAME.api_format': 'Makes this a provider of your own.',
  'providers.NAME.auth_method': 'The way to sign in.',
  'providers.NAME.token_command providers.NAME.azure_scope':
    'The command that prints a token, and the scope for Entra ID.',
  'providers.NAME.api_version': "Azure's version, unless the address has one.",
  'providers.NAME.models': 'Names for **Browse** to offer first.',
  'providers.NAME.keys_from_environment': '`false` keeps keys in variables from following a new address.',
  'models.NAME.input_price models.NAME.output_price models.NAME.cache_read_price models.NAME.cache_write_price':
    'US dollars for a million tokens, under `[models."provider/name"]`. The last two default to the first.',
  'models.NAME.context_tokens': 'The room for the prompt and the reply together.',
  'models.NAME.tool_calling': 'Forces or forbids replies in JSON.',
  'network.ca_file': "Your company's CA, as a PEM file.",
  'sandbox.kind': 'Where bots run.',
  'sandbox.image': 'A local image, with bash and coreutils, in place of the default one.',
  'sandbox.base_image': 'What the default image is built on.',
  'sandbox.install_network': 'The network while tools install.',
  'sandbox.overlay': '`false` copies the folder into Docker.',
  'sandbox.memory_mb sandbox.cpus sandbox.processes sandbox.max_write_mb': "A run's limits.",
  'sandbox.ssh.host sandbox.ssh.port sandbox.ssh.user sandbox.ssh.key_file sandbox.ssh.passphrase sandbox.ssh.known_hosts':
    'What is left out comes from `~/.ssh` and your agent. Passwords are not used.',
  'sandbox.ssh.scratch_dir': 'A folder on the host where programs may run, in place of `$TMPDIR` or `/var/tmp`.',
  'sandbox.kubernetes.kubeconfig sandbox.kubernetes.context sandbox.kubernetes.namespace sandbox.kubernetes.image':
    'What is left out comes from your kubeconfig and from `base_image`.',
  'orchestration.directory': 'The folder of bots.',
  'orchestration.main_agent.tools_allow orchestration.main_agent.tools_deny': "These narrow the Assistant's tools.",
  'tools.NAME.enabled': '`false` takes that tool from every bot.',
  'tools.approval.require_approval': 'The tools whose calls wait for you.',
  'tools.approval.timeout_seconds': 'No answer in this time means no.',
  'tools.skills.enabled tools.skills.paths': 'Whether bots have skills, and further folders of them.',
  'tools.mcp.enabled tools.mcp.name_prefix': "Whether bots have MCP servers, and how their tools' names begin.",
  'tools.mcp.timeout_seconds tools.mcp.startup_timeout_seconds': 'The time for a call, and for a start.',
  'tools.mcp.servers.name tools.mcp.servers.enabled tools.mcp.servers.transport':
    'The transport follows from `command` or `url` if left out.',
  'tools.mcp.servers.command tools.mcp.servers.args tools.mcp.servers.cwd':
    'The program, which no shell reads. Paths start beside the config.',
  'tools.mcp.servers.env': "Of Botyard's own variables, a server gets only basics such as `HOME` and `PATH`.",
  'tools.mcp.servers.url tools.mcp.servers.headers tools.mcp.servers.auth_secret':
    'The last names a saved secret to send as a bearer token.',
  'tools.mcp.servers.enabled_tools tools.mcp.servers.disabled_tools':
    'An empty first list means all, and the second wins.',
  'extensions.modules extensions.config.NAME': "The extensions to load, and each one's settings.",
  'channels.NAME': "A channel's settings. `may_run_on` lists the places without a sandbox where it may start a bot.",
  'scheduler.prompts.enabled': '`false` holds all schedules back.',
  'scheduler.prompts.max_attempts': 'The tries for one slot.',
  'scheduler.prompts.min_recurrence_interval_seconds': 'The shortest gap for a new schedule.',
  'forms.models_url forms.languages_url': 'Mirrors for the OCR models, or `off`, and for languages.',
  'forms.send_pictures': 'Whether a model that refines a form sees its pages.',
}

export const BOT = {
  'name description': 'These are for people, and for bots that delegate.',
  'model model_provider temperature max_new_tokens reasoning_effort': 'As under `[llm]`.',
  folder: 'It appears at `/workdir/NAME`, where the shell starts.',
  access: 'The default is `review`.',
  allow_secrets_in: 'Files whose keys the model may read.',
  'copy.src copy.dest': 'Files or folders to copy in. A `dest` that ends in `/` gets the name added.',
  tools: 'The names or files of tools.',
  'network allow_hosts ask_for_hosts': 'The default is `none`, or `listed` with one of the other two keys.',
  'sandbox image': 'Where commands run.',
  guard_off: 'Rules of the guard to turn off.',
  ask_before_commands: 'Each command waits for your yes.',
  'max_tool_iterations timeout_seconds max_total_tokens max_cost_usd': 'The limits of a run, its children included.',
  delegates: 'The bots that it may delegate to.',
  enabled: '`false` keeps others from delegating to it.',
  'skills mcp_servers': 'Names or globs. The default is every skill and no server.',
  'tools_allow tools_deny': 'Globs that narrow its tools.',
  mode: "MiniBot's key, which has no effect.",
}
