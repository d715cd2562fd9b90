# frozen_string_literal: true

# The devvm plugin for Vagrant: `config.vm.provision :devvm` has the Salt master trust a machine
# from `vagrant up` until `vagrant destroy`. It is glue: the `devvm` program makes the decisions.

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
    OPTIONS = %i[group guest_server agent].freeze
    attr_accessor(*OPTIONS)

    def initialize
      super
      OPTIONS.each { |name| public_send(:"#{name}=", UNSET_VALUE) }
    end

    def finalize!
      OPTIONS.each { |name| public_send(:"#{name}=", nil) if public_send(name) == UNSET_VALUE }
    end

    def validate(_machine)
      { "devvm provisioner" => _detected_errors }
    end
  end

  # The `devvm` program on the host.
  class Host
    # The machine's :devvm provisioner, as the Vagrantfile declares it.
    #: (Vagrant::Machine) -> VagrantPlugins::Kernel_V2::VagrantConfigProvisioner?
    def self.entry(machine)
      machine.config.vm.provisioners.find { |entry| entry.type == :devvm }
    end

    # Also true where the Vagrantfile has lost its line since `devvm up` left its mark.
    #: (Vagrant::Machine) -> bool
    def self.manages?(machine)
      !entry(machine).nil? || machine.data_dir.parent.join("devvm").file?
    end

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
      out, notes, status = Open3.capture3(*command(words, options), binmode: true)
      out, notes = [out, notes].map { |text| text.force_encoding("UTF-8").scrub }
      raise Error, notes.strip unless status.success?

      show(notes)
      out.strip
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

    #: (String) -> void
    def show(notes)
      notes.each_line(chomp: true) do |line|
        line.start_with?("warning:", "  ") ? @machine.ui.warn(line) : @machine.ui.detail(line)
      end
    end

    private

    # Vagrant's launcher points variables such as SSL_CERT_FILE at its own files.
    def command(words, options)
      flags = options.compact.map { |name, value| "--#{name.to_s.tr("_", "-")}=#{value}" }
      launchers = Vagrant.in_installer? ? { "SSL_CERT_FILE" => nil } : {}
      users = Vagrant.original_env.reject { |_, value| value.empty? }
      [launchers.merge(users), "devvm", *words, *flags]
    end
  end

  # The agent in the guest.
  class Guest
    AGENT = "/usr/local/bin/devvm-agent"
    # With this status the guest asks for an agent. The agent itself exits 0, 1 or 2.
    WANTS_AGENT = 75
    Result = Struct.new(:status, :out, :notes)

    #: (Vagrant::Machine) -> void
    def initialize(machine)
      @machine = machine
    end

    # A shell test for whether the guest's agent has this digest.
    #: (String, ?String) -> String
    def self.digest_is(sha256, path = AGENT)
      "[ \"$(sha256sum #{path} 2>/dev/null | cut -c1-64)\" = #{sha256.shellescape} ]"
    end

    #: (String) -> String
    def self.version_is(version)
      "[ \"$(#{AGENT} --version 2>/dev/null)\" = #{"devvm-agent #{version}".shellescape} ]"
    end

    # Joins if the test `usable` passes, all in one command. If not, the guest prints its
    # architecture and the digest of any agent that runs there.
    #
    # The communicator has no standard input, but it feeds the script to the shell's, and `printf`
    # is built in. So the ticket is in no process's arguments.
    #: (String, String) -> Result
    def join(ticket, usable)
      sudo(<<~SH)
        if #{usable}; then
          printf '%s\\n' #{ticket.shellescape} | #{AGENT} join --json
        else
          echo "devvm-wants $(uname -m) $(#{AGENT} --version >/dev/null 2>&1 && sha256sum #{AGENT} | cut -c1-64)"
          (exit #{WANTS_AGENT})
        fi
      SH
    end

    # The copy is checked where only root can change it.
    #: (String, String) -> void
    def install(path, sha256)
      upload = "/tmp/devvm-agent-#{SecureRandom.hex(8)}"
      @machine.communicate.upload(path, upload)
      result = sudo(<<~SH)
        install -D -m 755 #{upload} #{AGENT}.new && rm #{upload} &&
          #{Guest.digest_is(sha256, "#{AGENT}.new")} && #{AGENT}.new --version && mv #{AGENT}.new #{AGENT}
      SH
      return if result.status.zero?

      raise Error, "#{path} did not arrive whole in the guest, or does not run there\n" \
                   "#{result.notes}  hint: use the static agent that devvm's scripts/build makes"
    end

    private

    # Without error_check, since --machine-readable prints a failed command unscrubbed.
    def sudo(script)
      streams = { stdout: String.new, stderr: String.new }
      status = @machine.communicate.sudo(script, error_check: false) do |name, data|
        streams[name]&.concat(data.b)
      end
      Result.new(status, *streams.values.map { |text| text.force_encoding("UTF-8").scrub })
    end
  end

  # Gets a ticket on the host, and has the guest join with it.
  class Provisioner < Vagrant.plugin("2", :provisioner)
    def configure(_root_config)
      @first_time = !marker.file?
    end

    def provision
      id = join(ticket)
      host.try("plugin", "joined", machine: machine.id, id: id)
      machine.ui.detail("Enrolled as #{id}")
    ensure
      # Vagrant marks the machine provisioned beforehand, so the next `up` would skip :salt.
      marker.delete if id.nil? && @first_time && marker.file?
    end

    private

    def ticket
      options = { machine: machine.id, name: machine.name, guest_server: config.guest_server }
      host.run("up", *("--fresh" if @first_time), **host.place(config), **options)
          .tap { |secret| Vagrant::Util::CredentialScrubber.sensitive(secret) }
    end

    def join(ticket)
      result = guest.join(ticket, usable)
      if result.status == Guest::WANTS_AGENT
        supply_agent(*result.out[/devvm-wants (.*)/, 1].split)
        result = guest.join(ticket, "true")
      end
      # With `config.ssh.pty`, the notes arrive on standard output too.
      notes = result.notes + result.out.sub(/^\{.*^\}\s*/m, "")
      raise Error, notes.strip unless result.status.zero?

      host.show(notes)
      JSON.parse(result.out[/^\{.*^\}/m]).fetch("id")
    end

    def usable
      return Guest.version_is(host.run("--version").split.last) unless agent_path

      agent_path.file? ? Guest.digest_is(Digest::SHA256.file(agent_path).hexdigest) : "false"
    end

    def supply_agent(arch, installed = nil)
      options = { arch: arch, installed: installed, path: agent_path }
      agent = JSON.parse(host.run("plugin", "agent", **host.place(config), **options))
      guest.install(agent.fetch("path"), agent.fetch("sha256")) if agent
    end

    def agent_path
      config.agent && Pathname(config.agent).expand_path(machine.env.root_path)
    end

    def marker
      machine.data_dir.join("action_provision")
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
      entry = Host.entry(machine)
      check(machine, entry.config) if entry && machine.id.nil? && provisioning?(env, entry)
      @app.call(env)
    end

    private

    def provisioning?(env, entry)
      chosen = env[:provision_types]&.map(&:to_s)
      return false if env[:provision_enabled] == false
      return entry.run != :never unless chosen

      chosen.include?("devvm") || chosen.include?(entry.name.to_s)
    end

    def check(machine, config)
      host = Host.new(machine)
      attended = $stdin.tty? && $stderr.tty? && !machine.env.ui.is_a?(Vagrant::UI::MachineReadable)
      TERMINAL.synchronize do
        host.public_send(attended ? :converse : :run, "plugin", "check", **host.place(config))
      end
    end
  end

  # Has the provisioner run at every `up`, and before :salt. It cannot see to that itself, since
  # Vagrant copies a provisioner's options before it calls it.
  class RunAlways < Middleware
    def call(env)
      entries = env[:machine].config.vm.provisioners
      if (ours = Host.entry(env[:machine]))
        ours.run ||= :always
        salt = entries.index { |entry| entry.type == :salt }
        entries.insert(salt, entries.delete(ours)) if salt && salt < entries.index(ours)
      end
      @app.call(env)
    end
  end

  # Removes the key once a machine that existed is really gone.
  #
  # Triggers also fire when the user answers "no", and not when a provider destroys a machine after
  # a failed `up`. A provisioner's `cleanup` is also called for machines that live on.
  class RemoveKey < Middleware
    def call(env)
      machine = env[:machine]
      id = machine.id
      @app.call(env)
    ensure
      gone = id && machine.id.nil?
      Host.new(machine).try("destroy", machine: id) if gone && Host.manages?(machine)
    end
  end

  # A machine that was deleted in the hypervisor has no id left by the time of `vagrant destroy`.
  class RemoveKeyOfAbsent < Middleware
    def call(env)
      machine = env[:machine]
      if machine.id.nil? && Host.manages?(machine)
        options = { project: machine.env.root_path, name: machine.name }
        Host.new(machine).try("plugin", "absent", **options)
      end
      @app.call(env)
    end
  end

  # Registers the parts above with Vagrant.
  class Plugin < Vagrant.plugin("2")
    name "devvm"
    description "Has the Salt master trust a machine from `vagrant up` until `vagrant destroy`."

    config(:devvm, :provisioner) { Config }
    provisioner(:devvm) { Provisioner }
    action_hook(:devvm_check, :machine_action_up) { |hook| hook.prepend(CheckBeforeBoot) }
    action_hook(:devvm_absent, :machine_action_destroy) { |hook| hook.prepend(RemoveKeyOfAbsent) }
    action_hook(:devvm) do |hook|
      hook.before(Vagrant::Action::Builtin::Provision, RunAlways)
      hook.before(Vagrant::Action::Builtin::ProvisionerCleanup, RemoveKey)
    end
  end
end
