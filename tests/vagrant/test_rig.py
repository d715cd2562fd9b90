"""What the rig does to keep Vagrant's own races out of the other tests."""

TELLS_OF_QUERIES_AND_KILLS = """
Vagrant::Machine.prepend(Module.new do
  def state
    puts "state asked" unless Thread.current[:asked]
    Thread.current[:asked] = true
    super
  end
end)
Thread.prepend(Module.new do
  def kill
    puts(self[:asked] ? "killed one that asks" : "killed another")
    super
  end
end)
"""


def test_a_boot_kills_no_thread_that_asks_for_the_state(project):
    project.configure(TELLS_OF_QUERIES_AND_KILLS)
    out = project.vagrant("up", "--no-provision").ok().out
    assert "state asked" in out and "killed another" in out
    assert "killed one that asks" not in out
