# frozen_string_literal: true

# The Vagrant plugin. It tells the `devvm` program what Vagrant does to a machine, and carries that
# program's scripts to the guest. The files of this folder are built into the program, and the
# loader gets them from `devvm plugin source`.
module Devvm
  # Whatever the locale, guests and `devvm` write UTF-8.
  #: (String) -> String
  def self.utf8(bytes)
    bytes.dup.force_encoding("UTF-8").scrub
  end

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

  # The options of `config.vm.provision :devvm`. `devvm` checks most of them.
  class Config < Vagrant.plugin("2", :config)
    OPTIONS = %i[group guest_server agent hostname grains saltenv pillarenv highstate pillar].freeze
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
      errors << "`highstate` is true or false." unless [nil, true, false].include?(highstate)
      { "devvm provisioner" => errors }
    end

    #: (Vagrant::Machine) -> Pathname?
    def agent_path(machine)
      agent && Pathname(agent).expand_path(machine.env.root_path)
    end
  end
end
