import os
import time

from support import report, write

import evolvelint
from evolvelint.engine.screening import screened


def test_the_copy_takes_out_only_quiet_subjects(tmp_path):
    def is_quiet(number):
        if number == 0:
            (tmp_path / "reached the front").touch()
        return number % 3 > 0

    with screened(range(10), is_quiet) as subjects:
        for _ in range(3000):
            if os.listdir(tmp_path):
                break
            time.sleep(0.01)
        assert list(subjects) == [0, 3, 6, 9]


def test_a_copy_that_crashes_loses_nothing():
    with screened(range(5), lambda number: 1 / 0) as subjects:
        assert list(subjects) == [0, 1, 2, 3, 4]


def test_the_command_and_the_unforked_api_agree_on_a_large_collection(tmp_path):
    extra = {3: "author: Team: North\n", 5: "# evolvelint: disable-file=skill-name\n"}
    text = "---\nname: s{}\ndescription: Grades raw wool\n{}---\n"
    write(tmp_path, {f"skills/s{n}/SKILL.md": text.format(n, extra.get(n % 40, "")) for n in range(400)})
    found = report(tmp_path, "--ignore", "secret-exposed")["findings"]
    assert len(found) == 20
    assert found == evolvelint.check(tmp_path, ignore=["secret-exposed"]).to_dict()["findings"]
