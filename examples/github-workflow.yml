# Save as .github/workflows/evolvelint.yml. It expects evolvelint's repository as a submodule at .github/evolvelint;
# to take the action from where you host that repository instead, write `uses: OWNER/evolvelint@COMMIT`.
name: evolvelint

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      actions: read # for the SARIF upload in a private repository
      security-events: write # for the SARIF upload
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # memory-loss looks at each commit of the pull request or the push
          submodules: true
          persist-credentials: false

      - id: evolvelint
        uses: ./.github/evolvelint
        with:
          since: ${{ github.event.pull_request.base.sha || github.event.before }}
          sarif-file: evolvelint.sarif
          html-file: evolvelint.html

      - if: ${{ !cancelled() && steps.evolvelint.outputs.exit-code != '2' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: evolvelint.sarif

      - if: ${{ !cancelled() && steps.evolvelint.outputs.exit-code != '2' }}
        uses: actions/upload-artifact@v4
        with:
          name: evolvelint
          path: evolvelint.html
