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
    description: A file of accepted findings, made with --write-baseline.
    default: ""
  since:
    description: A commit or a date. memory-loss looks at every commit since, so those must have been fetched.
    default: ""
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
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/evolvelint"
        "$RUNNER_TEMP/evolvelint/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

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

        status=0
        lint() {
          "$RUNNER_TEMP/evolvelint/bin/evolvelint" check "$@" "${arguments[@]}" || status=$(($? > status ? $? : status))
        }
        lint --format=github
        if [ "$status" -ne 2 ]; then
          if [ -n "$INPUT_SARIF_FILE" ]; then lint --format=sarif "--output=$INPUT_SARIF_FILE"; fi
          if [ -n "$INPUT_HTML_FILE" ]; then lint --format=html "--output=$INPUT_HTML_FILE"; fi
          # The job summary holds at most 1 MiB.
          lint --format=markdown "--output=$RUNNER_TEMP/evolvelint.md"
          head -c 1000000 "$RUNNER_TEMP/evolvelint.md" >> "$GITHUB_STEP_SUMMARY"
        fi
        echo "exit-code=$status" >> "$GITHUB_OUTPUT"
        exit "$status"
