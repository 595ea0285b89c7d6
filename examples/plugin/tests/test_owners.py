import evolvelint_owners

import evolvelint
from evolvelint.testing import lint

SKILL = "---\nname: kiln\ndescription: Plans kiln firings\n---\n"


def test_nothing_is_asked_of_a_workspace_without_teams():
    assert lint({"skills/kiln/SKILL.md": SKILL}, select=["skill-owner"]) == []


def test_csv(tmp_path):
    (tmp_path / "TEAMS.txt").write_text("north\n")
    (tmp_path / "SKILL.md").write_text(SKILL)
    rows = evolvelint_owners.as_csv(evolvelint.check(tmp_path, select=["skill-owner"])).splitlines()
    assert rows == ["rule,severity,path,line,message", "skill-owner,warning,SKILL.md,1,No owner is named"]
