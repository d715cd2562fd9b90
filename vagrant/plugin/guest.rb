# frozen_string_literal: true

module Devvm
  # Carries the scripts and files of `devvm` into a guest, by Vagrant's communicator.
  class Guest
    #: (Vagrant::Machine) -> void
    def initialize(machine)
      @machine = machine
    end

    # Feeds a script to a root shell that reads no profile, expands no alias and keeps no history.
    # Yields each line that the script prints, and returns the shell's exit status.
    #
    # A terminal echoes the script and holds its output back, so a terminal is the second choice
    # even with `config.ssh.pty`. But sudo may insist on one. There, a shell is interactive unless
    # it is given a file to read.
    #: (String) { (String) -> void } -> Integer
    def run(script, &on_line)
      status = without_terminal { sudo(script, "/bin/sh", &on_line) }
      return status if status.zero? || !@machine.config.ssh.pty

      sudo(script, "/bin/sh /dev/stdin", &on_line)
    end

    # scp fails if the user's .bashrc prints. The root shell is slower, and does not mind that.
    #: (String, String) -> Integer
    def upload(from, to)
      @machine.communicate.upload(from, to)
      0
    rescue RuntimeError
      run("base64 -d >#{to} <<'END'\n#{[File.binread(from)].pack("m")}END") { nil }
    end

    private

    def without_terminal
      wanted = @machine.config.ssh.pty
      @machine.config.ssh.pty = false
      yield
    ensure
      @machine.config.ssh.pty = wanted
    end

    # Without error_check, since --machine-readable prints a failed command unscrubbed.
    def sudo(script, shell)
      pending = String.new
      @machine.communicate.sudo(script, shell: shell, error_check: false) do |_stream, data|
        pending << data.b
        yield Devvm.utf8(pending.slice!(0..pending.index("\n"))) while pending.include?("\n")
      end
    end
  end
end
