# Both hooks judge the whole workspace on every commit: one that only deletes notes passes no file names.
- id: evolvelint
  name: evolvelint
  description: Say what the agent has lost. Changes nothing.
  entry: evolvelint check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

# pre-commit's stash can undo half of a many-file fix, so this one keeps to edits within one file.
- id: evolvelint-fix
  name: evolvelint --fix
  description: Make the in-place L0 repairs, and fail after any change so that it is staged.
  entry: evolvelint check --fix --level 0 --in-place --exit-non-zero-on-fix
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
