from itertools import product
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint import Append, Create, Edit
from evolvelint.fixing.overlaps import _clash, compatible

EDITS = st.builds(
    lambda start, size, text: Edit("a", start, start + size, text),
    st.integers(0, 12),
    st.integers(0, 3),
    st.sampled_from(["", "x", "y"]),
)


@settings(derandomize=True, max_examples=300)
@given(st.lists(EDITS | EDITS | st.sampled_from([Append("a", "x"), Create("a", "x")]), max_size=12))
def test_the_fixes_taken_are_those_that_comparing_every_pair_would_take(operations):
    fixes, expected = [SimpleNamespace(operations=[operation]) for operation in operations], []
    for fix in fixes:
        if not any(_clash(*pair) for other in expected for pair in product(fix.operations, other.operations)):
            expected.append(fix)
    assert compatible(fixes) == expected
