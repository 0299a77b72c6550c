"""A kill leaves the disk as it is, so each distinct state that a run passes through is kept."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from unittest import mock

CHANGES_TO_THE_DISK = ("replace", "rename", "fsync", "unlink", "mkdir", "rmdir")


def outside_scratch(root):
    files = (file for file in root.rglob("*") if file.is_file())
    names = {file: str(file.relative_to(root)) for file in files}
    return {name: file.read_bytes() for file, name in names.items() if "run-" not in name}


@contextmanager
def killed_everywhere(root, copies, state_of=outside_scratch):
    """Gives the state after each change to the disk, and a copy of `root` for each distinct one."""
    points, states, busy = [], [], []

    def watched(call):
        def watching(*arguments, **keywords):
            result = call(*arguments, **keywords)
            if not busy:
                busy.append(True)
                points.append(state_of(root))
                if points[-1] not in points[:-1]:
                    states.append(shutil.copytree(root, copies / f"killed-{len(states)}"))
                busy.clear()
            return result

        return watching

    with ExitStack() as stack:
        for name in CHANGES_TO_THE_DISK:
            stack.enter_context(mock.patch.object(os, name, watched(getattr(os, name))))
        yield points, states
