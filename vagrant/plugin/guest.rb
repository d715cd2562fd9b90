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
      has_terminal = @machine.config.ssh.pty
      status = sudo(script, "/bin/sh /dev/stdin", &on_line) if status != 0 && has_terminal
      repeat_sudos_words(&on_line) if status != 0
      status
    end

    # scp fails if the user's .bashrc prints. The root shell is slower, and does not mind that.
    #: (String, String) { (String) -> void } -> Integer
    def upload(from, to, &on_line)
      @machine.communicate.upload(from, to)
      0
    rescue RuntimeError
      run("base64 -d >#{to} <<'END'\n#{[File.binread(from)].pack("m")}END", &on_line)
    end

    # What lets `ssh` reach the guest as Vagrant does, unless that takes more than a key.
    #: () -> Hash[Symbol, untyped]?
    def direct_ssh
      info = @machine.ssh_info if [nil, :ssh].include?(@machine.config.vm.communicator)
      return if info.nil? || info[:proxy_command] || info[:forward_agent]
      return unless @machine.config.ssh.sudo_command.start_with?("sudo ")

      keys = Array(info[:private_key_path])
      { host: info[:host], port: info[:port].to_i, user: info[:username], keys: keys }
    end

    private

    def without_terminal
      wanted = @machine.config.ssh.pty
      @machine.config.ssh.pty = false
      yield
    ensure
      @machine.config.ssh.pty = wanted
    end

    # Vagrant drops all that comes before the shell has started, and so sudo's reason for refusing.
    def repeat_sudos_words(&on_line)
      command = @machine.config.ssh.sudo_command.sub("%c", "true").sub(/\Asudo /, "sudo -n ")
      @machine.communicate.execute(command, error_check: false, &in_lines(on_line))
    end

    # Without error_check, since --machine-readable prints a failed command unscrubbed.
    def sudo(script, shell, &on_line)
      @machine.communicate.sudo(script, shell: shell, error_check: false, &in_lines(on_line))
    end

    def in_lines(on_line)
      pending = String.new
      proc do |_stream, data|
        pending << data.b
        on_line[Devvm.utf8(pending.slice!(0..pending.index("\n")))] while pending.include?("\n")
      end
    end
  end
end
