import json
import os
import subprocess

import pytest
import yaml
from support import COMMAND, REPOSITORY, write

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
BROKEN, SOUND = {"learned.json": "[]"}, {"learned.json": "{}"}


@pytest.fixture
def lint_step(tmp_path):
    """Runs the step as the runner does, with the installed command in the place where the install step puts it."""
    temp, checkout = write(tmp_path / "temp", {"step.sh": STEPS["lint"]["run"]}), tmp_path / "checkout"
    (temp / "evolvelint/bin").mkdir(parents=True)
    (temp / "evolvelint/bin/evolvelint").symlink_to(COMMAND)

    def step(files, **given):
        write(checkout, files)
        inputs = {name: given.get(name.replace("-", "_"), it["default"]) for name, it in ACTION["inputs"].items()}
        environment = {key: inputs[it.split()[1].removeprefix("inputs.")] for key, it in STEPS["lint"]["env"].items()}
        places = {"RUNNER_TEMP": temp, "GITHUB_WORKSPACE": checkout}
        places |= {"GITHUB_OUTPUT": temp / "output", "GITHUB_STEP_SUMMARY": temp / "summary"}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", temp / "step.sh"],
            cwd=checkout,
            env={**os.environ, **environment, **places},
            capture_output=True,
            text=True,
        )
        assert (temp / "output").read_text().splitlines()[-1] == f"exit-code={done.returncode}"
        return done

    return step


def test_no_expression_is_expanded_in_a_script():
    assert [id for id, step in STEPS.items() if "${{" in step.get("run", "")] == []


def test_the_example_workflow_passes_only_inputs_that_exist():
    workflow = yaml.safe_load((REPOSITORY / "examples/github-workflow.yml").read_text())
    (step,) = (step for step in workflow["jobs"]["lint"]["steps"] if step.get("id") == "evolvelint")
    assert step["with"].keys() <= ACTION["inputs"].keys()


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
