"""A check that is shared with a second process reports what one process does."""

import os
import sys

import pytest
from support import REPOSITORY, WORKSPACE, commit_all, report, run, write

import evolvelint
from evolvelint import runner
from evolvelint.engine import baseline
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, open_sessions
from evolvelint.fixing import two_processes
from evolvelint.kit.case import load_case

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a check forks only on Linux")
SKILLS = (
    "---\nname: s{0}\ndescription: Fires pot {0}\n---\n",
    "---\nname: s{0}\ndescription: Fires pot {0}\nauthor: Team: North\n---\n[Cones](cones.md)\n",
    "# Pot {0}\n\nGlazes each pot of batch {0}.\n",
    "---\n# evolvelint: disable-file=skill-link\nname: s{0}\ndescription: Fires pot {0}\n---\n[Cones](cones.md)\n",
    "---\n# evolvelint: disable-file=skill-link\nname: s{0}\ndescription: Fires pot {0}\n---\n",
)


@pytest.fixture
def root(tmp_path):
    files = {f"skills/s{n}/SKILL.md": SKILLS[n % len(SKILLS)].format(n) for n in range(160)}
    files |= {f"memory/note-{n}.md": f"- Pot {n} is dry.\n" for n in range(60)}
    files |= {"MEMORY.md": "- Password: Glaze-on-42\n- See `memory/gone.md`.\n", "TOOLS.md": "- It turns left.\n"}
    # Only the fixer of the credential reads this file, so its comment is not reported.
    files |= {"NOTES.md": "<!-- evolvelint: disable-file=memory-size -->\n"}
    commit_all(write(tmp_path, WORKSPACE | files))
    return tmp_path


def checked(root, fork, **request):
    [session] = open_sessions([root], Request(**request), Registry(autoload=False))
    result = runner.check_workspace(session, fork=fork)
    return result.to_dict(), result.skipped


@pytest.fixture
def received(monkeypatch):
    """How many findings the second process sent."""
    counts, receive = [], two_processes._received

    def counting(offers, message):
        outcomes = receive(offers, message)
        counts.append(sum(len(it.findings) for it in outcomes.values()))
        return outcomes

    monkeypatch.setattr(two_processes, "_received", counting)
    return counts


@pytest.fixture
def only_the_helper_works(monkeypatch):
    """The first process finds the queue empty, so that everything must travel."""
    take, first = two_processes._tickets, os.getpid()

    def tickets(queue):
        if os.getpid() != first:
            yield from take(queue)

    monkeypatch.setattr(two_processes, "_tickets", tickets)


def test_all_that_the_second_process_finds_arrives_with_its_offer(root, received, only_the_helper_works):
    alone = checked(root, None)
    assert checked(root, os.fork) == alone
    rules = {it["rule"] for it in alone[0]["findings"]}
    assert rules >= {"secret-exposed", "skill-frontmatter", "skill-link", "unused-suppression", "core-file-unread"}
    assert received[0] > 100


@pytest.mark.parametrize("folder", sorted(it.name for it in (REPOSITORY / "tests/cases").iterdir()))
def test_the_findings_of_every_rule_can_travel(tmp_path, monkeypatch, folder, received, only_the_helper_works):
    monkeypatch.setattr(runner, "_SUBJECTS_WORTH_A_FORK", 0)
    sent = 0
    for case in map(load_case, (REPOSITORY / "tests/cases" / folder).glob("*.case.md")):
        root = write(tmp_path / case.path.name, case.input | {".keep": ""})
        request = {"hosts": case.hosts, "select": case.rules, "options": case.options, "now": case.now}
        alone = checked(root, None, **request)
        assert checked(root, os.fork, **request) == alone
        sent += sum(it["rule"] != "unused-suppression" for it in alone[0]["findings"])
    assert sum(received) >= sent


def test_sharing_the_work_changes_nothing(root):
    assert checked(root, os.fork) == checked(root, None)


def test_a_baseline_holds_in_both_processes(root, tmp_path_factory, only_the_helper_works):
    file = tmp_path_factory.mktemp("team") / "baseline.json"
    run("--select", "skill-link", "--write-baseline", file, root)
    shared = checked(root, os.fork, baseline=baseline.filter_of(file))
    assert shared == checked(root, None, baseline=baseline.filter_of(file))
    assert "skill-link" not in {it["rule"] for it in shared[0]["findings"]}


def test_the_work_of_a_process_that_dies_is_done_again(root, monkeypatch, received, only_the_helper_works):
    monkeypatch.setattr(two_processes.pickle, "dumps", lambda report: os.kill(os.getpid(), 9))
    assert checked(root, os.fork) == checked(root, None)
    assert received == [0]


def test_a_system_that_allows_no_fork_is_no_obstacle(root):
    def refuse():
        raise BlockingIOError

    assert checked(root, refuse) == checked(root, None)


def test_no_process_is_left_behind(root):
    helpers = []
    checked(root, lambda: helpers.append(os.fork()) or helpers[0])
    with pytest.raises(ChildProcessError):
        os.waitpid(helpers[0], os.WNOHANG)


def test_the_command_line_agrees_with_the_api(root):
    assert report(root)["findings"] == evolvelint.check(root).to_dict()["findings"]
