"""A disk that can really be filled."""

import contextlib
import shutil

from lab.process import run


@contextlib.contextmanager
def small_disk(folder, aside):
    def fill():
        with contextlib.suppress(OSError), (folder / "ballast").open("wb", buffering=0) as out:
            for _ in range(2**16):
                out.write(bytes(4096))
        return folder / "ballast"

    run(["cp", "--archive", folder, aside]).ok()
    run(["mount", "-t", "tmpfs", "-o", "size=128m", "none", folder]).ok()
    try:
        run(["cp", "--archive", f"{aside}/.", folder]).ok()
        yield fill
    finally:
        run(["umount", "--lazy", folder]).ok()
        shutil.rmtree(aside)
