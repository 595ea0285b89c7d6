import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml
from hook_calls import NOTES, SKILL, call, reason
from support import COMMAND, REPOSITORY, WORKSPACE, commit_all, git, source_copy, write

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
BROKEN, SOUND = {"learned.json": "[]"}, {"learned.json": "{}"}


def run_step(id, folder, **given):
    """Runs a step as the runner does, in `folder`/checkout."""
    temp = write(folder / "temp", {"step.sh": STEPS[id]["run"]})
    values = {
        f"inputs.{name}": given.get(name.replace("-", "_"), it["default"]) for name, it in ACTION["inputs"].items()
    }
    values["steps.python.outputs.python-path"] = sys.executable
    places = {"RUNNER_TEMP": temp, "GITHUB_WORKSPACE": folder / "checkout", "GITHUB_ACTION_PATH": folder / "action"}
    places |= {"GITHUB_OUTPUT": temp / "output", "GITHUB_STEP_SUMMARY": temp / "summary"}
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", temp / "step.sh"],
        cwd=folder / "checkout",
        env={**os.environ, **{key: values[it.split()[1]] for key, it in STEPS[id]["env"].items()}, **places},
        capture_output=True,
        text=True,
    )


@pytest.fixture
def lint_step(tmp_path):
    """Runs the last steps, with the installed command in the place where the install step puts it."""
    (tmp_path / "temp/evolvelint/bin").mkdir(parents=True)
    (tmp_path / "temp/evolvelint/bin/evolvelint").symlink_to(COMMAND)

    def step(files, **given):
        write(tmp_path / "checkout", files)
        assert run_step("history", tmp_path, **given).returncode == 0
        done = run_step("lint", tmp_path, **given)
        assert (tmp_path / "temp/output").read_text().splitlines()[-1] == f"exit-code={done.returncode}"
        return done

    return step


def test_no_expression_is_expanded_in_a_script():
    assert [id for id, step in STEPS.items() if "${{" in step.get("run", "")] == []


def test_the_example_workflow_passes_only_inputs_that_exist():
    workflow = yaml.safe_load((REPOSITORY / "examples/github-workflow.yml").read_text())
    (step,) = (step for step in workflow["jobs"]["lint"]["steps"] if step.get("id") == "evolvelint")
    assert step["with"].keys() <= ACTION["inputs"].keys()
    assert step["with"]["since"] == "${{ github.event.pull_request.base.sha || github.event.before }}"
    assert workflow["jobs"]["lint"]["permissions"]["actions"] == "read"


def test_findings_annotate_fail_the_step_and_still_leave_the_reports(lint_step, tmp_path):
    done = lint_step(BROKEN, sarif_file="out.sarif", html_file="the page.html")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith("::error file=learned.json,line=1,")
    assert len(json.loads((tmp_path / "checkout/out.sarif").read_text())["runs"][0]["results"]) == 1
    assert "learned-rules" in (tmp_path / "checkout/the page.html").read_text()
    assert "learned-rules" in (tmp_path / "temp/summary").read_text()


@pytest.mark.parametrize("inputs", [{"fail_on": "never"}, {"ignore": "learned-*"}])
def test_inputs_reach_the_command(lint_step, inputs):
    assert lint_step(BROKEN, **inputs).returncode == 0


def test_paths_are_names_and_never_code_or_flags(lint_step, tmp_path):
    names = ["$(touch made) *", "--fix"]
    done = lint_step({f"{name}/learned.json": "[]" for name in names}, paths="\n".join(names) + "\n")
    assert [line.split(",")[0] for line in done.stdout.splitlines()] == [
        f"::error file={name}/learned.json" for name in names
    ]
    assert not (tmp_path / "checkout/made").exists()


def test_bad_usage_is_said_once(lint_step):
    done = lint_step(SOUND, select="learnd-rules", sarif_file="out.sarif")
    assert done.returncode == 2
    assert done.stderr.count("learnd-rules") == 1


def test_the_configs_baseline_is_honoured(lint_step, tmp_path):
    checkout = write(tmp_path / "checkout", BROKEN | {".evolvelint.yaml": "baseline: accepted.json\n"})
    subprocess.run([COMMAND, "--write-baseline"], cwd=checkout, check=True)
    assert lint_step({}).returncode == 0


@pytest.mark.parametrize("push", ["plain", "first", "forced", "forced and pruned"])
def test_a_pushed_overwrite_is_found(lint_step, tmp_path, push):
    origin = write(tmp_path / "origin", WORKSPACE | ({} if push == "forced" else {"memory/suppliers.md": NOTES}))
    commit_all(origin)
    if push.startswith("forced"):
        commit_all(write(origin, {"memory/suppliers.md": NOTES, "USER.md": "# User\n"}))
    before = "0" * 40 if push == "first" else git(origin, "rev-parse", "HEAD").strip()
    if push.startswith("forced"):
        git(origin, "reset", "-q", "--hard", "HEAD~")
    commit_all(write(origin, {"memory/suppliers.md": "# Memory\n\n- Lunch was late.\n"}))
    if push.endswith("pruned"):
        git(origin, "reflog", "expire", "--expire=now", "--all")
        git(origin, "gc", "-q", "--prune=now")
    git(tmp_path, "clone", "-q", "--no-local", origin, "checkout")
    assert "memory-loss" not in lint_step({}).stdout
    done = lint_step({}, since=before)
    assert (done.returncode, "::error file=memory/suppliers.md" in done.stdout) == (1, True), done
    assert ("is gone" in done.stdout) == push.endswith("pruned")


def test_a_teams_plugin_is_installed_beside_the_action_and_missed_otherwise(lint_step, tmp_path):
    config = "plugins: [evolvelint-owners]\nrules: {skill-owner: {severity: error}}\n"
    missed = lint_step(
        WORKSPACE | {".evolvelint.yaml": config, "skills/deploy/SKILL.md": SKILL, "TEAMS.txt": "north\n"}
    )
    assert (missed.returncode, "requires the plugin 'evolvelint-owners'" in missed.stderr) == (2, True)

    shutil.rmtree(tmp_path / "temp/evolvelint")
    source_copy(tmp_path / "action")
    shutil.copytree(REPOSITORY / "examples/plugin", tmp_path / "checkout/tools/our plugin")
    installed = run_step("install", tmp_path, plugins="./tools/our plugin\n\n")
    assert installed.returncode == 0, installed.stderr
    done = run_step("lint", tmp_path)
    assert (done.returncode, "skill-owner" in done.stdout) == (1, True), done

    # The guard of the same installation needs no flag either.
    new = call(
        tmp_path / "checkout", "Write", file_path="skills/ship/SKILL.md", content=SKILL.replace("deploy", "ship")
    )
    answer = subprocess.check_output([tmp_path / "temp/evolvelint/bin/evolvelint", "hook"], input=new.encode())
    assert "skill-owner" in reason(json.loads(answer))
