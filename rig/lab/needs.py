"""Catches a test that uses something for which it has not asked. See tests/needs.py.

Such a test would pass in a full run, where everything is installed, and fail when chosen alone.
"""

# What the running test has asked for. Outside the tests, anything may be used.
declared: set[str] | None = None


def require(need: str) -> None:
    if declared is not None and need not in declared:
        raise RuntimeError(f'this test needs the mark @pytest.mark.needs("{need}")')
