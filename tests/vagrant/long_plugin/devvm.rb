# frozen_string_literal: true

# The devvm plugin for Vagrant: `config.vm.provision :devvm` has the Salt master trust a machine
# from `vagrant up` until `vagrant destroy`. It is glue: the `devvm` program makes the decisions.
# It is one file, because each project keeps a copy of it.

# The gem and any number of Vagrantfiles may each bring a copy.
return if defined?(Devvm::Plugin)

require "digest"
require "json"
require "open3"
require "securerandom"
require "shellwords"

module Devvm
  # A failure, in devvm's own words.
  class Error < Vagrant::Errors::VagrantError
    def initialize(text)
      @text = text
      super()
    end

    def error_message
      "devvm: #{@text}"
    end
  end

  # The options of `config.vm.provision :devvm`. Unset, devvm.toml decides.
  class Config < Vagrant.plugin("2", :config)
    OPTIONS = %i[group guest_server agent hostname grains saltenv pillarenv].freeze
    attr_accessor(*OPTIONS)

    def initialize
      super
      OPTIONS.each { |name| public_send(:"#{name}=", UNSET_VALUE) }
    end

    def finalize!
      OPTIONS.each { |name| public_send(:"#{name}=", nil) if public_send(name) == UNSET_VALUE }
    end

    def validate(_machine)
      errors = _detected_errors
      unless [nil, true, false].include?(hostname)
        errors << "`hostname` is true or false. To name the machine, set `config.vm.hostname`."
      end
      { "devvm provisioner" => errors }
    end

    #: (Vagrant::Machine) -> Pathname?
    def agent_path(machine)
      agent && Pathname(agent).expand_path(machine.env.root_path)
    end
  end

  # The options `grains`, `saltenv` and `pillarenv`, as flags of `devvm`, which checks the rest.
  class Choices
    #: (Config) -> void
    def initialize(config)
      @config = config
    end

    #: () -> Array[String]
    def flags
      environments = { saltenv: @config.saltenv, pillarenv: @config.pillarenv }.compact
      grain_flags + environments.map { |name, value| "--#{name}=#{text(value, "`#{name}`")}" }
    end

    #: (Host) -> void
    def check(host)
      host.run("plugin", "check-choices", *flags) if flags.any?
    rescue Error => e
      raise unless e.message.include?("unrecognized subcommand")

      raise Error, "`grains`, `saltenv` and `pillarenv` need a newer devvm than the one on the PATH"
    end

    private

    def grain_flags
      grains = @config.grains || {}
      raise Error, '`grains` must be a hash, such as { role: "web" }' unless grains.is_a?(Hash)

      grains.flat_map { |name, value| flags_of_grain(text(name, "a grain's name"), value) }
    end

    def flags_of_grain(name, value)
      raise Error, "the grain #{name.inspect} has =, [ or ] in its name" if name.match?(/[=\[\]]/)

      key, items = value.is_a?(Array) ? ["#{name}[]", value] : [name, [value]]
      items.map { |item| "--grain=#{key}=#{text(item, "the grain #{name}")}" }
    end

    # As text, 1.10 would be "1.1", and Jinja would take "false" for true.
    def text(value, what)
      is_plain = [String, Symbol, Integer].any? { |type| value.is_a?(type) }
      return value.to_s if is_plain && !value.to_s.include?("\0")

      raise Error, "#{what} must be text, and is #{value.inspect}\n  hint: write it in quotes"
    end
  end

  # What the Vagrantfile asks of devvm for one machine.
  class Declaration
    # Where :salt looks for a key pair if it is given none.
    SALT_KEYS = { minion_key: "salt/key/minion.key", minion_pub: "salt/key/minion.pub" }.freeze

    #: (Vagrant::Machine) -> void
    def initialize(machine)
      @machine = machine
      @entries = machine.config.vm.provisioners
    end

    # Of several :devvm provisioners the last counts, as a machine's own does over the whole file's.
    #: () -> VagrantPlugins::Kernel_V2::VagrantConfigProvisioner?
    def entry
      of_type(:devvm).last
    end

    # Also true where the Vagrantfile has lost its line since `devvm up` left its mark.
    #: () -> bool
    def manages_machine?
      !entry.nil? || mark.file?
    end

    # Whether the command's options let our provisioner run.
    #: (Hash[Symbol, untyped]) -> bool
    def chosen?(env)
      !entry.nil? && runs?(entry, env)
    end

    #: (Hash[Symbol, untyped]) -> bool
    def runs_salt_unjoined?(env)
      !joined? && !chosen?(env) && runs_salt?(env)
    end

    #: () -> bool
    def joined?
      mark.file? && mark.read == @machine.id
    end

    #: (Hash[Symbol, untyped]) -> bool
    def runs_salt?(env)
      of_type(:salt).any? { |salt| due?(salt, env) }
    end

    # Vagrant makes this file just before it first provisions the machine.
    #: () -> Pathname
    def provisioned_mark
      @machine.data_dir.join("action_provision")
    end

    # Leaves one :devvm provisioner, which runs at every `up`, and before :salt.
    #: () -> void
    def arrange
      ours = entry
      ours.run ||= :always
      place = @entries.index { |other| %i[devvm salt].include?(other.type) }
      @entries.reject! { |other| other.type == :devvm }
      @entries.insert(place, ours)
    end

    # Not a part of Vagrant's own validation, which would also keep a machine from being destroyed.
    #: (Hash[Symbol, untyped]) -> void
    def check(env)
      check_own_options if chosen?(env)
      return unless of_type(:salt).any? { |salt| due?(salt, env) && brings_keys?(salt.config) }

      raise Error, ":salt would overwrite the minion's key pair with its own\n  " \
                   "hint: take out `minion_key` and `minion_pub`, and the files " \
                   "#{SALT_KEYS.values.join(" and ")}"
    end

    private

    def check_own_options
      if %i[winrm winssh].include?(@machine.config.vm.communicator)
        raise Error, "#{@machine.name} is a Windows guest, and devvm enrols only Linux"
      end

      Choices.new(entry.config).check(Host.new(@machine))
    end

    def of_type(type)
      @entries.select { |other| other.type == type }
    end

    def mark
      @machine.data_dir.parent.join("devvm")
    end

    def runs?(provisioner, env)
      chosen = env[:provision_types]&.map(&:to_s)
      return false if env[:provision_enabled] == false
      return provisioner.run != :never unless chosen

      chosen.include?(provisioner.type.to_s) || chosen.include?(provisioner.name.to_s)
    end

    # Unless it is told otherwise, Vagrant runs a provisioner only once for a machine.
    def due?(provisioner, env)
      is_repeated = provisioner.run.to_s == "always" || env[:provision_ignore_sentinel] != false
      runs?(provisioner, env) && (is_repeated || !provisioned_mark.file?)
    end

    def brings_keys?(salt)
      SALT_KEYS.all? do |option, default|
        value = salt.public_send(option)
        value == Config::UNSET_VALUE ? @machine.env.root_path.join(default).file? : value
      end
    end
  end

  # Shows the notes of devvm or its agent as they come. An error's lines are kept for an exception.
  class Notes
    #: (Vagrant::UI::Interface) -> void
    def initialize(screen)
      @screen = screen
      @lines = []
    end

    #: (String) -> void
    def add(bytes)
      line = bytes.dup.force_encoding("UTF-8").scrub.chomp
      @lines << line
      return if line.empty? || error_lines.any?

      line.start_with?("warning:", "  ") ? @screen.warn(line) : @screen.detail(line)
    end

    #: () -> String
    def error
      (error_lines.any? ? error_lines : @lines).join("\n").strip
    end

    private

    def error_lines
      @lines.drop_while { |line| !line.start_with?("error:") }
    end
  end

  # The `devvm` program on the host.
  class Host
    #: (Vagrant::Machine) -> void
    def initialize(machine)
      @machine = machine
    end

    # The options that tell devvm which login is meant.
    #: (Config) -> Hash[Symbol, untyped]
    def place(config)
      { project: @machine.env.root_path, group: config.group }
    end

    # Returns standard output. Not through Vagrant's Subprocess, which would log the ticket.
    #: (*String, **untyped) -> String
    def run(*words, **options)
      Open3.popen3(*command(words, options)) do |input, output, errors, process|
        input.close
        reader = Thread.new { output.binmode.read }
        notes = Notes.new(@machine.ui)
        errors.binmode.each_line { |line| notes.add(line) }
        process.value.success? ? text(reader.value) : raise(Error, notes.error)
      end
    rescue SystemCallError => e
      raise Error, "cannot run `devvm` (#{e.message}).\n  hint: install it on the PATH"
    end

    # For what must not fail the command that it is a part of.
    #: (*String, **untyped) -> void
    def try(*words, **options)
      run(*words, **options)
    rescue Error => e
      @machine.ui.warn(e.message)
    end

    # Lets devvm ask its questions on the terminal.
    #: (*String, **untyped) -> void
    def converse(*words, **options)
      case system(*command(words, options))
      when nil then run(*words, **options)
      when false then raise Error, "#{@machine.name} cannot enrol, for the reason above"
      end
    end

    private

    def text(bytes)
      bytes.force_encoding("UTF-8").scrub.strip
    end

    # Vagrant's launcher points variables such as SSL_CERT_FILE at its own files.
    def command(words, options)
      flags = options.compact.map { |name, value| "--#{name.to_s.tr("_", "-")}=#{value}" }
      launchers = Vagrant.in_installer? ? { "SSL_CERT_FILE" => nil } : {}
      users = Vagrant.original_env.reject { |_, value| value.empty? }
      [launchers.merge(users, facts), "devvm", *words, *flags]
    end

    # These are not flags, which a colleague's older devvm would refuse.
    def facts
      config = Declaration.new(@machine).entry&.config
      {
        "DEVVM_VAGRANT_FOLDER" => @machine.data_dir.to_s,
        "DEVVM_VAGRANT_HOSTNAME" => (@machine.config.vm.hostname&.to_s unless config&.hostname),
        "DEVVM_VAGRANT_GUEST_SERVER" => config&.guest_server&.to_s
      }
    end
  end

  # A root shell in the guest that reads no profile, expands no alias and keeps no history.
  class Shell
    RESULT = /^devvm-result (?<status>\d+) ?(?<out>.*)/.freeze
    Result = Struct.new(:status, :out, :notes)

    #: (Vagrant::Machine) -> void
    def initialize(machine)
      @machine = machine
    end

    # Shows what the script writes to standard error. Its standard output is returned as one line.
    #
    # A terminal echoes the script and holds its output back, so it is the second choice even with
    # `config.ssh.pty`. But sudo may insist on one. There, a shell is interactive unless it is given
    # a file to read.
    #: (String) -> Result
    def run(script)
      result = without_terminal { attempt(script, "/bin/sh") }
      result ||= attempt(script, "/bin/sh /dev/stdin") if @machine.config.ssh.pty
      return result if result

      raise Error, "cannot run /bin/sh as root in the guest\n  " \
                   "hint: sudo must not ask for a password; for requiretty, set `config.ssh.pty`"
    end

    private

    def without_terminal
      wanted = @machine.config.ssh.pty
      @machine.config.ssh.pty = false
      yield
    ensure
      @machine.config.ssh.pty = wanted
    end

    # Nil if the script did not run to its end.
    def attempt(script, shell)
      notes = Notes.new(@machine.ui)
      result = nil
      each_line(wrap(script), shell) do |line|
        found = RESULT.match(line.chomp)
        found ? result = Result.new(found[:status].to_i, found[:out], notes) : notes.add(line)
      end
      result
    end

    def wrap(script)
      <<~SH
        ( out=$(
        #{script}
        ); status=$?; set -f; echo; echo devvm-result $status $out ) 2>&1 </dev/null
      SH
    end

    # Without error_check, since --machine-readable prints a failed command unscrubbed.
    def each_line(command, shell)
      pending = String.new
      @machine.communicate.sudo(command, shell: shell, error_check: false) do |_stream, data|
        pending << data.b
        yield pending.slice!(0..pending.index("\n")) while pending.include?("\n")
      end
      yield pending
    end
  end

  # The agent in the guest.
  class Guest
    # With this status the guest asks for an agent. The agent itself exits 0, 1 or 2.
    WANTS_AGENT = 75
    # `devvm attach` reads these shell functions from this file, so both deliver the agent alike.
    #
    # - ask_for_agent prints the architecture, and the digest of any agent that runs there.
    # - install_agent checks an upload where only root can change it.
    # - read_profile is for a box that names its proxy or Salt's folder only in a profile. That runs
    #   apart, with a deadline, and nothing else is taken from it.
    FUNCTIONS = <<~FUNCTIONS
      agent=/usr/local/bin/devvm-agent
      newline=$(echo; echo .); newline=${newline%.}
      digest_of() { sha256sum 2>/dev/null <"$1" | cut -c1-64; }
      has_digest() { [ "$(digest_of "$agent")" = "$1" ]; }
      has_version() { [ "$("$agent" --version 2>/dev/null)" = "devvm-agent $1" ]; }
      ask_for_agent() {
        uname -m
        "$agent" --version >/dev/null 2>&1 && digest_of "$agent"
        exit 75
      }
      install_agent() {
        install -D -m 755 "$1" "$agent.new" && rm "$1" && [ "$(digest_of "$agent.new")" = "$2" ] &&
          "$agent.new" --version && mv "$agent.new" "$agent"
      }
      read_profile() {
        wanted='^(path|ssl_cert_(file|dir)|(https|all|no)_proxy)='
        login=$(command -v bash || echo sh)
        found=$(timeout 5 sh -c '$0 -lc "echo; env" | grep -iE "$1"' $login "$wanted" 2>/dev/null)
        [ $? != 124 ] || echo "warning: root's profile did not end, so its proxy is not used" >&2
        IFS=$newline; set -f; export PATH $found
      }
    FUNCTIONS
    # A terminal cuts long lines.
    LONGEST_LINE = 1000

    #: (Vagrant::Machine) -> void
    def initialize(machine)
      @machine = machine
      @shell = Shell.new(machine)
    end

    # Joins if the shell test `usable` passes, all in one command. If not, the guest asks for an
    # agent.
    #
    # The communicator has no standard input, but it feeds the script to the shell's, and `printf`
    # is built in. So the ticket is in no process's arguments.
    #: (String, String, Progress) -> Shell::Result
    def join(ticket, usable, progress)
      # These are not flags, which an older agent would refuse.
      wishes = "DEVVM_RESTART_MINION=#{progress.woken == true} " \
               "DEVVM_WAIT_FOR_STATES=#{progress.salt_follows == true}"
      run(<<~SH)
        #{usable} || ask_for_agent
        read_profile
        printf %s #{secret_words(ticket)} | #{wishes} "$agent" join --json
      SH
    end

    # Nil if none has run, or if the agent is too old to know.
    #: () -> Hash[String, untyped]?
    def last_highstate
      result = run('"$agent" report --quick --json')
      JSON.parse(result.out)["highstate"] if result.status.zero?
    end

    #: (String, String) -> void
    def install(path, sha256)
      upload = "/tmp/devvm-agent-#{SecureRandom.hex(8)}"
      copy(path, upload)
      result = run("install_agent #{upload} #{sha256.shellescape}")
      return if result.status.zero?

      raise Error, "#{path} did not arrive whole in the guest, or does not run there\n  " \
                   "hint: use the static agent that devvm's scripts/build makes"
    end

    private

    def run(script)
      @shell.run(FUNCTIONS + script)
    end

    # scp fails if the user's .bashrc prints. Our own shell is slower, and does not mind that.
    def copy(from, to)
      @machine.communicate.upload(from, to)
    rescue RuntimeError
      @shell.run("base64 -d >#{to} <<'END'\n#{[File.binread(from)].pack("m")}END")
    end

    # In parts of one length, since hiding a very short one would garble Vagrant's other output.
    def secret_words(secret)
      count = secret.size.fdiv(LONGEST_LINE).ceil
      parts = secret.scan(/.{1,#{secret.size.fdiv(count).ceil}}/)
      parts.each { |part| Vagrant::Util::CredentialScrubber.sensitive(part) }
      parts.map(&:shellescape).join(" \\\n")
    end
  end

  # What has happened to a machine during one command. Vagrant copies `env` from step to step, and
  # gives none of it to a provisioner.
  Progress = Struct.new(
    :woken, :provisioned, :salt_follows, :highstate_at_join, :others_ran, :removed_id
  ) do
    @all = {}.compare_by_identity

    #: (Vagrant::Machine) -> Progress
    def self.of(machine)
      @all[machine] ||= new
    end
  end

  # The line that says how the guest's last highstate ended.
  class HighstateLine
    #: (Vagrant::Machine) -> void
    def initialize(machine)
      @machine = machine
      @progress = Progress.of(machine)
    end

    #: () -> void
    def show
      highstate = @progress.others_ran ? ask_guest : @progress.highstate_at_join
      return unless highstate

      @machine.ui.public_send(highstate["passed"] ? :info : :warn, text(highstate))
    end

    # Vagrant prints a provisioner's error last, with all of Salt's output in it.
    #: (Exception) -> void
    def add_to(error)
      highstate = ask_guest
      return unless highstate && new?(highstate)

      message = "#{error.message.rstrip}\n\n==> #{@machine.name}: #{text(highstate)}"
      error.define_singleton_method(:message) { message }
    end

    private

    # The line is never worth a failure of its own.
    def ask_guest
      Guest.new(@machine).last_highstate if Declaration.new(@machine).joined?
    rescue StandardError
      nil
    end

    def new?(highstate)
      highstate["at"] != @progress.highstate_at_join&.fetch("at")
    end

    def text(highstate)
      is_fresh = new?(highstate) && highstate["age"].end_with?("s")
      which = is_fresh ? "the highstate" : "the last highstate, #{highstate["age"]} ago,"
      "devvm: #{which} #{highstate["verdict"]}"
    end
  end

  # Gets a ticket on the host, and has the guest join with it.
  class Provisioner < Vagrant.plugin("2", :provisioner)
    BY_OLD_AGENT = "by an old devvm-agent, which does not check that the minion is connected, " \
                   "always sets the hostname, and sets no grains or environments\n  " \
                   "hint: upgrade the Vagrantfile's `agent`, or else `devvm` and the server"

    def configure(_root_config)
      @first_time = !marker.file?
    end

    def provision
      answer = join(ticket)
      host.try("plugin", "joined", machine: machine.id, id: answer.fetch("id"))
      Progress.of(machine).highstate_at_join = answer["highstate"]
      report(answer)
    ensure
      # Vagrant marks the machine provisioned beforehand, so the next `up` would skip :salt.
      marker.delete if answer.nil? && @first_time && marker.file?
    end

    private

    def ticket
      switches = [("--fresh" if @first_time), ("--keep-hostname" if config.hostname == false)]
      switches += Choices.new(config).flags
      options = { machine: machine.id, name: machine.name, guest_server: config.guest_server }
      host.run("up", *switches.compact, **host.place(config), **options)
    end

    def join(ticket)
      progress = Progress.of(machine)
      result = guest.join(ticket, usable, progress)
      if result.status == Guest::WANTS_AGENT
        supply_agent(*result.out.split)
        result = guest.join(ticket, "true", progress)
      end
      raise Error, result.notes.error unless result.status.zero?

      JSON.parse(result.out)
    end

    def report(answer)
      id = answer.fetch("id")
      if !answer.key?("confirmed")
        machine.ui.warn("Joined as #{id} #{BY_OLD_AGENT}")
      elsif !answer["confirmed"]
        machine.ui.warn("Going on as #{id}, which the server has not confirmed")
      elsif answer["connected"] == false
        machine.ui.warn("Registered as #{id}, but its minion is not connected")
      else
        machine.ui.detail("#{answer["connected"] ? "Enrolled" : "Registered"} as #{id}")
      end
    end

    def usable
      return "has_version #{host.run("--version").split.last.shellescape}" unless agent_path

      agent_path.file? ? "has_digest #{Digest::SHA256.file(agent_path).hexdigest}" : "false"
    end

    def supply_agent(arch, installed = nil)
      options = { arch: arch, installed: installed, path: agent_path }
      agent = JSON.parse(host.run("plugin", "agent", **host.place(config), **options))
      return unless agent

      machine.ui.detail("Copying devvm-agent into the guest")
      guest.install(agent.fetch("path"), agent.fetch("sha256"))
    end

    def agent_path
      config.agent_path(machine)
    end

    def marker
      Declaration.new(machine).provisioned_mark
    end

    def host
      Host.new(machine)
    end

    def guest
      Guest.new(machine)
    end
  end

  # A step in Vagrant's chain of actions.
  class Middleware
    def initialize(app, _env)
      @app = app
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
        check_agent(declaration.entry.config.agent_path(machine))
        check_login(machine, declaration.entry.config)
      end
      @app.call(env)
    end

    private

    def check_agent(path)
      raise Error, "the Vagrantfile's `agent`, #{path}, is not a file" if path && !path.file?
    end

    def check_login(machine, config)
      host = Host.new(machine)
      attended = $stdin.tty? && $stderr.tty? && !machine.env.ui.is_a?(Vagrant::UI::MachineReadable)
      TERMINAL.synchronize do
        host.public_send(attended ? :converse : :run, "plugin", "check", **host.place(config))
      end
    end
  end

  # Arranges the provisioners. Ours cannot see to that itself, since Vagrant copies a provisioner's
  # options before it calls it.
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
  # one or restore a snapshot, though its key may have lapsed meanwhile.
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
      join(machine, declaration.entry.config) if wanted && !progress.provisioned && up?(machine)
    end

    def waking?(machine, env)
      env.key?(:snapshot_name) || SUSPENDED.include?(machine.state.id)
    end

    # A container may have no SSH at all.
    def up?(machine)
      provider = machine.provider_config
      machine.state.id == :running && (machine.provider_name != :docker || provider.has_ssh)
    end

    def join(machine, config)
      machine.ui.info("Running provisioner: devvm...")
      ready = machine.communicate.wait_for_ready(machine.config.vm.boot_timeout)
      raise Vagrant::Errors::VMBootTimeout unless ready

      provisioner = Provisioner.new(machine, config)
      provisioner.configure(machine.config)
      provisioner.provision
      HighstateLine.new(machine).show
    end
  end

  # Removes the key once a machine that existed is really gone. It is the only hook that sees a
  # provider destroy a machine by itself, after a failed `up`.
  #
  # Triggers also fire when the user answers "no". A provisioner's `cleanup` is also called for
  # machines that live on.
  class RemoveKey < Middleware
    def call(env)
      machine = env[:machine]
      id = machine.id
      @app.call(env)
    ensure
      remove(machine, id) if id && Declaration.new(machine).manages_machine?
    end

    private

    def remove(machine, id)
      progress = Progress.of(machine)
      return if progress.removed_id == id || !gone?(machine)

      progress.removed_id = id
      Host.new(machine).try("destroy", machine: id)
    end

    def gone?(machine)
      machine.id.nil?
    end
  end

  # The same around all of `vagrant destroy`. Parallels deletes the machine before the step that
  # RemoveKey hooks into, and Hyper-V never clears its id.
  class RemoveKeyAtDestroy < RemoveKey
    def call(env)
      machine = env[:machine]
      # A machine that was deleted in the hypervisor has no id left by now.
      if machine.id.nil? && Declaration.new(machine).manages_machine?
        options = { project: machine.env.root_path, name: machine.name }
        Host.new(machine).try("plugin", "absent", **options)
      end
      super
    end

    private

    def gone?(machine)
      super || machine.state.id == :not_created
    rescue StandardError => e
      machine.ui.warn("devvm: keeping the key, since the machine may still exist: #{e.message}")
      false
    end
  end

  # Registers the parts above with Vagrant.
  class Plugin < Vagrant.plugin("2")
    name "devvm"
    description "Has the Salt master trust a machine from `vagrant up` until `vagrant destroy`."

    config(:devvm, :provisioner) { Config }
    provisioner(:devvm) { Provisioner }
    action_hook(:devvm, :machine_action_up) { |hook| hook.prepend(CheckBeforeBoot) }
    action_hook(:devvm, :machine_action_destroy) { |hook| hook.prepend(RemoveKeyAtDestroy) }
    action_hook(:devvm, :provisioner_run) { |hook| hook.prepend(AroundProvisioner) }
    %i[up resume reload snapshot_restore].each do |action|
      action_hook(:devvm, :"machine_action_#{action}") { |hook| hook.prepend(JoinAfterWaking) }
    end
    action_hook(:devvm) do |hook|
      hook.before(Vagrant::Action::Builtin::Provision, BeforeProvision)
      hook.before(Vagrant::Action::Builtin::ProvisionerCleanup, RemoveKey)
    end
  end
end
