# frozen_string_literal: true

module Devvm
  # What has happened to a machine during one command. Vagrant copies `env` from step to step, and
  # gives none of it to a provisioner.
  Progress = Struct.new(
    :woken, :provisioned, :salt_follows, :runs_highstate, :highstate_at_join, :others_ran,
    :highstate_is_expected, :removed_id, :key_is_unknown
  ) do
    @all = {}.compare_by_identity

    #: (Vagrant::Machine) -> Progress
    def self.of(machine)
      @all[machine] ||= new
    end
  end

  # Has devvm enrol the guest.
  class Provisioner < Vagrant.plugin("2", :provisioner)
    # For where Vagrant runs no provisioner.
    #: (Vagrant::Machine, **untyped) -> void
    def self.run(machine, **options)
      provisioner = new(machine, Declaration.new(machine).entry.config)
      provisioner.configure(machine.config)
      provisioner.provision(**options)
    end

    def configure(_root_config)
      @mark = Declaration.new(machine).provisioned_mark
      @first_time = !@mark.file?
    end

    def provision(**options)
      program = Program.new(machine)
      flags = { **program.server_options, **facts, terminal: alone_on?(program), **options }
      joined = owing_highstate(flags[:highstate]) { program.run("plugin", "provision", **flags) }
      Progress.of(machine).highstate_at_join = joined["highstate"] if joined
    ensure
      # Vagrant marks the machine provisioned beforehand, so the next `up` would skip :salt.
      @mark.delete if joined.nil? && @first_time && @mark.file?
    end

    private

    # After a failure, the next `up` runs the highstate again.
    def owing_highstate(is_run)
      mark = Declaration.new(machine).owed_mark
      mark.write("") if is_run
      yield.tap { mark.delete if is_run && mark.file? }
    end

    # Some providers bring machines up side by side.
    def alone_on?(program)
      is_parallel = machine.provider_options[:parallel] && machine.env.machine_names.size > 1
      program.terminal? && $stdout.tty? && !is_parallel
    end

    def facts
      progress = Progress.of(machine)
      {
        machine: machine.id, name: machine.name, fresh: @first_time,
        agent: config.agent_path(machine), keep_hostname: config.hostname == false,
        vagrant_hostname: (machine.config.vm.hostname unless config.hostname),
        restart_minion: progress.woken, wait_for_states: progress.salt_follows,
        highstate: progress.runs_highstate
      }
    end
  end

  # Shows the line that says how the guest's last highstate ended.
  class HighstateLine
    #: (Vagrant::Machine) -> void
    def initialize(machine)
      @machine = machine
      @progress = Progress.of(machine)
    end

    # :salt succeeds whenever salt-call does, which it also may after applying nothing.
    #: () -> void
    def show
      line = @progress.others_ran ? ask_guest : from_before
      return unless line

      is_fatal = line["has_just_failed"] && @progress.highstate_is_expected
      raise Error, line["text"].delete_prefix("devvm: ") if is_fatal

      @machine.ui.public_send(line["is_warning"] ? :warn : :info, line["text"])
    end

    # Vagrant prints a provisioner's error last, with all of Salt's output in it.
    #: (Exception) -> void
    def add_to(error)
      line = ask_guest
      return unless line && (line["has_just_failed"] || line["run"].nil?)

      message = "#{Devvm.utf8(error.message).rstrip}\n\n==> #{@machine.name}: #{line["text"]}"
      error.define_singleton_method(:message) { message }
    end

    private

    # The join's own highstate has had its line.
    def from_before
      @progress.highstate_at_join unless @progress.runs_highstate
    end

    # The line is never worth a failure of its own.
    def ask_guest
      return unless Declaration.new(@machine).joined?

      before = @progress.highstate_at_join&.fetch("run")
      options = { before: before, expected: @progress.highstate_is_expected }
      Program.new(@machine).run("plugin", "highstate", **options)
    rescue StandardError => e
      why = Devvm.utf8(e.message).delete_prefix("devvm: ").delete_prefix("error: ")
      { "text" => "devvm: cannot tell how the highstate ended: #{why}", "is_warning" => true }
    end
  end
end
