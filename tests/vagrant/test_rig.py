"""What the rig does to keep Vagrant's own races out of the other tests."""

# As at the end of a boot, but always while the thread has the machine's entry in the index.
KILLS_A_THREAD_THAT_ASKS_FOR_THE_STATE = """
config.trigger.after(:up) do |trigger|
  trigger.ruby do |env, machine|
    inside, killed = Queue.new, Queue.new
    env.machine_index.define_singleton_method(:set) do |entry|
      inside << true
      killed.pop
      super(entry)
    end
    thread = Thread.new { machine.state }
    inside.pop
    thread.kill
    killed.close
    thread.join
    puts "afterwards it is #{machine.state.id}"
  end
end
"""


def test_a_killed_thread_leaves_the_machine_index_unlocked(project):
    project.configure(KILLS_A_THREAD_THAT_ASKS_FOR_THE_STATE)
    assert "afterwards it is running" in project.vagrant("up", "--no-provision").ok().out
