name: evolvelint
description: Says what an AI agent's workspace has lost, as annotations on the pull request.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Workspaces or files to lint, one on each line.
    default: .
  host:
    description: Comma-separated hosts to judge for. Detected when empty.
    default: ""
  select:
    description: Comma-separated rule ids or globs to run. All when empty.
    default: ""
  ignore:
    description: Comma-separated rule ids or globs to leave out.
    default: ""
  fail-on:
    description: The least severity that fails the step, one of error, warning, info and never.
    default: error
  config:
    description: A config file to use in place of the workspace's .evolvelint.yaml.
    default: ""
  baseline:
    description: A file of accepted findings, in place of the one that the config names.
    default: ""
  since:
    description: A commit or a date. memory-loss looks at every commit since, so those must have been fetched.
    default: ""
  plugins:
    description: Plugins to install beside evolvelint, one pip requirement or ./folder on each line.
    default: ""
  token:
    description: Used only to fetch the commit that a force push replaced.
    default: ${{ github.token }}
  sarif-file:
    description: Where to save a SARIF report as well.
    default: ""
  html-file:
    description: Where to save the HTML report as well.
    default: ""
  python-version:
    description: The Python that runs evolvelint. The job's own Python is left as it is.
    default: "3.12"

outputs:
  exit-code:
    description: 0 passed, 1 findings, 2 bad usage or config, 3 a rule crashed.
    value: ${{ steps.lint.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # -I keeps a venv.py or pip.py in the linted checkout from being imported.
    - id: install
      name: Install evolvelint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_PLUGINS: ${{ inputs.plugins }}
      run: |
        # One pip command, so that a plugin's dependency on evolvelint is met by this very checkout.
        requirements=("$GITHUB_ACTION_PATH")
        while read -r plugin; do
          if [ -n "$plugin" ]; then requirements+=("$plugin"); fi
        done <<< "$INPUT_PLUGINS"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/evolvelint"
        "$RUNNER_TEMP/evolvelint/bin/python" -I -m pip install --quiet --disable-pip-version-check -- "${requirements[@]}"

    # After a force push no branch leads to the old commit, so the checkout lacks it.
    - id: history
      name: Fetch the commit to compare with
      shell: bash
      env:
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: |
        if [[ $INPUT_SINCE =~ ^[0-9a-f]{40,64}$ && $INPUT_SINCE =~ [^0] ]] && ! git cat-file -e "$INPUT_SINCE" 2>/dev/null; then
          fetch() { GIT_TERMINAL_PROMPT=0 git fetch --quiet --no-tags --no-recurse-submodules origin "$INPUT_SINCE"; }
          credential=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\n')
          fetch 2>/dev/null || GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" \
            GIT_CONFIG_VALUE_0="Authorization: basic $credential" fetch || true
        fi

    # Inputs arrive through the environment, so that none can become part of the script.
    - id: lint
      name: Run evolvelint
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_HOST: ${{ inputs.host }}
        INPUT_SELECT: ${{ inputs.select }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_HTML_FILE: ${{ inputs.html-file }}
      run: |
        if [[ $INPUT_SINCE =~ ^[0-9a-f]{40,64}$ && $INPUT_SINCE =~ [^0] ]] && ! git cat-file -e "$INPUT_SINCE" 2>/dev/null &&
          [ "$(git rev-parse --is-shallow-repository 2>/dev/null)" = false ]; then
          echo "::warning title=evolvelint::Commit $INPUT_SINCE is gone, so what only it held cannot be checked. The whole remaining history is looked at instead."
          INPUT_SINCE=0000000000000000000000000000000000000000
        fi

        arguments=("--fail-on=${INPUT_FAIL_ON:-error}")
        for option in "host=$INPUT_HOST" "select=$INPUT_SELECT" "ignore=$INPUT_IGNORE" \
          "config=$INPUT_CONFIG" "baseline=$INPUT_BASELINE" "since=$INPUT_SINCE"; do
          if [ -n "${option#*=}" ]; then arguments+=("--$option"); fi
        done
        while IFS= read -r path; do
          case "$path" in
            "") ;;
            -*) arguments+=("./$path") ;;
            *) arguments+=("$path") ;;
          esac
        done <<< "$INPUT_PATHS"

        reports=(--format=github --output=- --format=markdown "--output=$RUNNER_TEMP/evolvelint.md")
        if [ -n "$INPUT_SARIF_FILE" ]; then reports+=(--format=sarif "--output=$INPUT_SARIF_FILE"); fi
        if [ -n "$INPUT_HTML_FILE" ]; then reports+=(--format=html "--output=$INPUT_HTML_FILE"); fi

        status=0
        : > "$RUNNER_TEMP/evolvelint.md"
        "$RUNNER_TEMP/evolvelint/bin/evolvelint" check "${reports[@]}" "${arguments[@]}" || status=$?
        # The job summary holds at most 1 MiB.
        head -c 1000000 "$RUNNER_TEMP/evolvelint.md" >> "$GITHUB_STEP_SUMMARY"
        echo "exit-code=$status" >> "$GITHUB_OUTPUT"
        exit "$status"
