# frozen_string_literal: true

module Devvm
  # A step in Vagrant's chain of actions.
  class Middleware
    def initialize(app, _env)
      @app = app
    end

    private

    # A container may have no SSH at all.
    def up?(machine)
      provider = machine.provider_config
      machine.state.id == :running && (machine.provider_name != :docker || provider.has_ssh)
    end
  end

  # Fails a machine that could not enrol before its box is fetched and booted.
  class CheckBeforeBoot < Middleware
    # Machines come up in parallel threads, and there is one terminal.
    TERMINAL = Mutex.new

    def call(env)
      machine = env[:machine]
      declaration = Declaration.new(machine)
      if machine.id.nil? && declaration.chosen?(env)
        declaration.check(env)
        TERMINAL.synchronize { check_login(machine) }
      end
      @app.call(env)
    end

    private

    def check_login(machine)
      program = Program.new(machine)
      return program.run("plugin", "check", **program.server_options) unless interactive?(machine)
      return if program.run_on_terminal("plugin", "check", **program.server_options)

      raise Error, "#{machine.name} cannot enrol, for the reason above"
    end

    def interactive?(machine)
      $stdin.tty? && $stderr.tty? && !machine.env.ui.is_a?(Vagrant::UI::MachineReadable)
    end
  end

  # Arranges the provisioners. Ours cannot see to that itself, since Vagrant copies a provisioner's
  # options before the provisioner is called.
  class BeforeProvision < Middleware
    def call(env)
      machine = env[:machine]
      Progress.of(machine).provisioned = true
      declaration = Declaration.new(machine)
      prepare(declaration, env) if declaration.entry
      @app.call(env)
      HighstateLine.new(machine).show if declaration.entry
    end

    private

    def prepare(declaration, env)
      declaration.check(env)
      declaration.arrange
      Progress.of(env[:machine]).salt_follows = declaration.runs_salt?(env)
      return unless declaration.runs_salt_unjoined?(env)

      env[:machine].ui.warn("devvm: this machine has not joined, so :salt has no master\n  " \
                            "hint: use `--provision-with devvm,salt`")
    end
  end

  # Any other provisioner may run a highstate. If one fails, the guest is asked at once, before a
  # provider destroys the machine.
  class AroundProvisioner < Middleware
    def call(env)
      machine = env[:machine]
      is_watched = Declaration.new(machine).entry && !env[:provisioner].is_a?(Provisioner)
      Progress.of(machine).others_ran = true if is_watched
      @app.call(env)
    rescue Vagrant::Errors::VagrantError => e
      HighstateLine.new(machine).add_to(e) if is_watched && !env[:interrupted]
      raise
    end
  end

  # Joins after each way of waking a machine. Several providers run no provisioner when they resume
  # one or restore a snapshot, though the machine's key may have lapsed meanwhile.
  class JoinAfterWaking < Middleware
    SUSPENDED = %i[saved suspended paused pmsuspended].freeze

    def call(env)
      # A step that runs a chain of its own, as VirtualBox's resume does, gets this hook again.
      return @app.call(env) if env[:devvm_waking].equal?(env[:machine])

      env[:devvm_waking] = env[:machine]
      wake(env[:machine], env)
    end

    private

    def wake(machine, env)
      declaration = Declaration.new(machine)
      wanted = machine.id && declaration.chosen?(env) && declaration.entry.run.to_s != "once"
      progress = Progress.of(machine)
      progress.provisioned = false
      progress.woken = wanted && waking?(machine, env)
      @app.call(env)
      join(machine) if wanted && !progress.provisioned && up?(machine)
    end

    def waking?(machine, env)
      env.key?(:snapshot_name) || SUSPENDED.include?(machine.state.id)
    end

    def join(machine)
      machine.ui.info("Running provisioner: devvm...")
      ready = machine.communicate.wait_for_ready(machine.config.vm.boot_timeout)
      raise Vagrant::Errors::VMBootTimeout unless ready

      Provisioner.run(machine)
      HighstateLine.new(machine).show
    end
  end
end
