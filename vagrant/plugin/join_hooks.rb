# frozen_string_literal: true

module Devvm
  # A step in Vagrant's chain of actions.
  class Middleware
    # `devvm` has the same list. UTM says `started`, and several clouds `active`.
    RUNNING = %i[running started active].freeze

    def initialize(app, _env)
      @app = app
    end

    private

    # A container may have no SSH at all.
    def up?(machine)
      has_ssh = machine.provider_name != :docker || machine.provider_config.has_ssh
      RUNNING.include?(machine.state.id.downcase) && has_ssh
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
      is_interactive = $stdin.tty? && program.terminal?
      return program.run("plugin", "check", **program.server_options) unless is_interactive
      return if program.run_on_terminal("plugin", "check", **program.server_options)

      raise Error, "#{machine.name} cannot enrol, for the reason above"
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
      progress = Progress.of(env[:machine])
      declaration.check(env)
      progress.runs_highstate = declaration.runs_highstate?(env)
      declaration.arrange(env)
      progress.salt_follows = declaration.runs_salt?(env)
    end
  end

  # Any other provisioner may run a highstate. If one fails, the guest is asked at once, before a
  # provider destroys the machine.
  class AroundProvisioner < Middleware
    def call(env)
      machine = env[:machine]
      is_watched = Declaration.new(machine).entry && !env[:provisioner].is_a?(Provisioner)
      prepare(Progress.of(machine), env[:provisioner].config) if is_watched
      @app.call(env)
    rescue Vagrant::Errors::VagrantError => e
      HighstateLine.new(machine).add_to(e) if is_watched && !env[:interrupted]
      raise
    end

    private

    def prepare(progress, config)
      progress.others_ran = true
      return unless config.respond_to?(:run_highstate) && config.run_highstate
      return if config.masterless || config.install_master

      progress.highstate_is_expected = true
      # A schedule or a reactor may start a state run at any moment. With a number, Salt waits for
      # that run. With `True`, it would exit 0 and leave its own for later.
      args = Array(config.salt_call_args)
      config.salt_call_args = [*args, "queue=99"] if args.grep(/\b(queue|concurrent)=/).empty?
    end
  end

  # `devvm` runs `vagrant ssh` with this variable, and a script on standard input. The script
  # then takes the way of a provisioner's, with the same password, terminal and sudo command.
  class RunScript < Middleware
    def call(env)
      return @app.call(env) unless ENV.key?("DEVVM_VAGRANT_SHELL")

      machine = env[:machine]
      raise Vagrant::Errors::VMNotRunningError unless up?(machine)

      env[:ssh_run_exit_status] = Guest.new(machine).run($stdin.read) { |line| $stdout.write(line) }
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

      declaration = Declaration.new(machine)
      is_owed = declaration.entry.config.highstate && declaration.owed_mark.file?
      Progress.of(machine).runs_highstate = is_owed
      Provisioner.run(machine)
      HighstateLine.new(machine).show
    end
  end
end
