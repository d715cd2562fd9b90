# frozen_string_literal: true

module Devvm
  # Has a machine from the webhook recipe join, so that devvm learns the id that it must remove.
  module Adoption
    private

    # Returns false if the guest may have a key that devvm does not know.
    def adopt(machine)
      return false unless up?(machine)

      Provisioner.run(machine, only_with_minion_key: true, highstate: false)
      true
    rescue StandardError => e
      machine.ui.warn(e.message)
      false
    end
  end

  # Sees to it that a box holds no credential that works.
  class BeforePackage < Middleware
    include Adoption

    def call(env)
      machine = env[:machine]
      declaration = Declaration.new(machine)
      # Vagrant refuses to package a container, which then must not lose its id.
      is_ours = machine.id && machine.provider_name != :docker && declaration.manages_machine?
      end_identity(machine, declaration) if is_ours
      @app.call(env)
    end

    private

    def end_identity(machine, declaration)
      if declaration.provisioned_without_devvm? && !adopt(machine)
        raise Error, "#{machine.name} has never joined, and may hold a minion key from before\n  " \
                     "hint: run `vagrant up`, and then package it"
      end
      return unless declaration.joined?

      Program.new(machine).run("plugin", "package", machine: machine.id, seal: up?(machine))
      machine.ui.detail("The box holds no key that works. The next `up` joins under a new id.")
    end
  end

  # The last step of `vagrant destroy` at which the user has agreed, and the guest still runs.
  class AdoptBeforeDestroy < Middleware
    include Adoption

    def call(env)
      progress = Progress.of(env[:machine])
      progress.key_is_unknown &&= !adopt(env[:machine])
      @app.call(env)
    end
  end

  # Removes the key once a machine that existed is really gone. This is the only hook that sees
  # a provider destroy a machine by itself, after a failed `up`.
  #
  # Triggers also fire when the user answers "no". A provisioner's `cleanup` is also called for
  # machines that live on.
  class RemoveKey < Middleware
    KEY_STAYS = "devvm: this machine never joined, and could not be asked for its id. If it had " \
                "a minion key from before, that stays on the master\n  " \
                "hint: the master's operator can remove it with `salt-key -d`"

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
      Program.new(machine).run_or_warn("destroy", machine: id)
      machine.ui.warn(KEY_STAYS) if progress.key_is_unknown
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
        Program.new(machine).run_or_warn("plugin", "absent", **options)
      end
      Progress.of(machine).key_is_unknown = Declaration.new(machine).provisioned_without_devvm?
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
end
