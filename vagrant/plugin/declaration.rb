# frozen_string_literal: true

module Devvm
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

    # Whether the command's options let our provisioner run. It comes along with :salt, which would
    # otherwise go by the grains and environments of an earlier join.
    #: (Hash[Symbol, untyped]) -> bool
    def chosen?(env)
      !entry.nil? && (runs?(entry, env) || (entry.run != :never && runs_salt?(env)))
    end

    #: () -> bool
    def joined?
      mark.file? && mark.read == @machine.id
    end

    # Provisioned, but never by devvm, so the guest may have a minion key from the webhook recipe.
    #: () -> bool
    def provisioned_without_devvm?
      !entry.nil? && !joined? && provisioned_mark.file?
    end

    #: (Hash[Symbol, untyped]) -> bool
    def runs_salt?(env)
      of_type(:salt).any? { |salt| due?(salt, env) }
    end

    # Whether Vagrant would run a provisioner now, though ours runs at every boot for the join.
    #: (Hash[Symbol, untyped]) -> bool
    def runs_highstate?(env)
      entry.config.highstate && (due?(entry, env) || (runs?(entry, env) && owed_mark.file?))
    end

    # This file is there from the start of a highstate until one has passed.
    #: () -> Pathname
    def owed_mark
      @machine.data_dir.join("devvm_highstate_owed")
    end

    # Vagrant makes this file just before it first provisions the machine.
    #: () -> Pathname
    def provisioned_mark
      @machine.data_dir.join("action_provision")
    end

    # Leaves one :devvm provisioner, which runs at every `up`, and before :salt.
    #: (Hash[Symbol, untyped]) -> void
    def arrange(env)
      env[:provision_types] |= [:devvm] if env[:provision_types] && chosen?(env)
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

      Program.new(@machine).run("plugin", "check-options", agent: entry.config.agent_path(@machine))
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
end
