"""A disk that is really full."""

import pytest

from helpers import refused
from lab.devvm import Guest
from small_disk import small_disk


@pytest.mark.needs("root")
def test_a_full_disk_is_a_clear_refusal_with_no_half_written_key(master, server, host, scratch):
    # Real ones: a file system each for the master's keys and for the server's folder.
    server.kill()
    for folder in (master.pki_dir, server.folder):
        with small_disk(folder, scratch / "aside") as fill:
            guest = Guest(scratch / "guests" / folder.name)
            server.start()
            ticket = host.ticket(folder.name)
            before = master.key_files()
            ballast = fill()
            done = guest.run("join", stdin=ticket)
            refused(done, "operator")
            assert "No space left" in done.err or "disk is full" in done.err
            assert master.key_files() == before
            ballast.unlink()
            assert guest.join(ticket) in master.keys()
            server.kill()
