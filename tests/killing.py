"""Killing a run before any one of its writes."""

import itertools
import os

from evolvelint.fixing import system

DIED = 99


def dies_at(point, action, prepare=None):
    """Run `action` in a child that is killed before its `point`-th write. False once it gets through."""
    if (child := os.fork()) == 0:
        code = 1
        try:
            calls = itertools.count(1)

            def mortal(real):
                def call(*arguments, **named):
                    if next(calls) == point:
                        if real is write_to and len(arguments[1]) > 1:
                            real(arguments[0], arguments[1][: len(arguments[1]) // 2])
                        os._exit(DIED)
                    return real(*arguments, **named)

                return call

            write_to = os.write
            os.fsync = lambda descriptor: None  # the page cache survives a killed process
            for name in ("write", "rename", "replace", "unlink", "mkdir", "rmdir"):
                setattr(os, name, mortal(getattr(os, name)))
            system._rename_with = mortal(system._rename_with)
            if prepare:
                prepare()
            action()
            code = 0
        finally:
            os._exit(code)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, DIED)
    return code == DIED
