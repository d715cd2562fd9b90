# frozen_string_literal: true

# Providers that take Vagrant's own steps in the order that those of Parallels and VMware do.

require_relative "container"

module Stubs
  # A step that does one thing to the container.
  class Step
    def initialize(app, _env, action)
      @app = app
      @action = action
    end

    def call(env)
      machine = env[:machine]
      machine.id = Container.create if @action == :create
      Container.new(machine.id).public_send(@action) unless @action == :create
      machine.id = nil if @action == :delete
      @app.call(env)
    end
  end

  # What the two have in common. `steps` gives an action's steps, for the machine's state.
  class Provider < Vagrant.plugin("2", :provider)
    include Vagrant::Action::Builtin

    def initialize(machine)
      super
      @machine = machine
    end

    #: (Symbol) -> Vagrant::Action::Builder
    def action(name)
      Vagrant::Action::Builder.new.tap do |outer|
        outer.use(Call, IsState, :not_created) do |_env, inner|
          steps(name).each { |step| step.is_a?(Symbol) ? inner.use(Step, step) : inner.use(step) }
        end
      end
    end

    #: () -> Vagrant::MachineState
    def state
      id = container.state == :saved ? :suspended : container.state
      Vagrant::MachineState.new(id, id.to_s, id.to_s)
    end

    #: () -> Hash[Symbol, untyped]
    def ssh_info
      { host: container.address, port: 22 }
    end

    private

    def container
      Container.new(@machine.id)
    end

    def steps(name)
      return [] if name == :snapshot_save
      return [:suspend] if name == :suspend
      return [:create, Provision, :start, WaitForCommunicator] if state.id == :not_created

      own_steps(name)
    end
  end

  # It deletes the machine before ProvisionerCleanup, and restores a snapshot with no other step.
  class Parallels < Provider
    def own_steps(name)
      case name
      when :destroy then [:delete, ProvisionerCleanup]
      when :snapshot_restore then %i[restore_live_snapshot start]
      when :up, :resume then [:start, Provision, WaitForCommunicator]
      end
    end
  end

  # It skips Provision for a machine that is suspended, as one is after a live snapshot's restore.
  class VMware < Provider
    def own_steps(name)
      case name
      when :destroy then [ProvisionerCleanup, :delete]
      when :snapshot_restore then [:restore_live_snapshot, :start, WaitForCommunicator]
      when :up, :resume then [:start, WaitForCommunicator]
      end
    end
  end

  # The capability by which Vagrant checks a snapshot's name.
  module Snapshots
    def self.snapshot_list(_machine)
      ["live"]
    end
  end

  # Registers the two.
  class Plugin < Vagrant.plugin("2")
    name "stub providers"
    { parallels: Parallels, vmware_desktop: VMware }.each do |name, provider_class|
      provider(name, box_optional: true) { provider_class }
      provider_capability(name, :snapshot_list) { Snapshots }
    end
  end
end
