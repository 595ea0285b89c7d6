version: 1
hosts: [openclaw]
select: [acme-*]
ignore: [unused-suppression]
exclude: [skills/b/]
max_auto_level: 0
levels: {acme-owner: 2}
rules:
  acme-owner: {severity: info, team: north}
limits: {}
reflection: {actions: ["tool:*"], dry_run: true}
keep_runs: 5
