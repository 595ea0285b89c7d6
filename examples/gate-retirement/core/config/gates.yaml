schema_version: 1
gates:
  - id: vague-title-gate
    instrumented: true
    retirement_eligible: true
    dominant_risk: FP
    fn_description: A goal with a vague title is filed.
  - id: duplicate-goal-gate
    instrumented: true
    fn_description: The same work is filed twice.
  - id: disk-space-gate
    instrumented: true
    fn_description: An export starts on a full disk.
