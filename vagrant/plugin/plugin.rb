# frozen_string_literal: true

module Devvm
  # Registers the other files' classes with Vagrant.
  class Plugin < Vagrant.plugin("2")
    name "devvm"
    description "Has the Salt master trust a machine from `vagrant up` until `vagrant destroy`."

    config(:devvm, :provisioner) { Config }
    provisioner(:devvm) { Provisioner }
    action_hook(:devvm, :machine_action_up) { |hook| hook.prepend(CheckBeforeBoot) }
    action_hook(:devvm, :machine_action_destroy) { |hook| hook.prepend(RemoveKeyAtDestroy) }
    action_hook(:devvm, :machine_action_package) { |hook| hook.prepend(BeforePackage) }
    action_hook(:devvm, :machine_action_ssh_run) { |hook| hook.prepend(RunScript) }
    action_hook(:devvm, :provisioner_run) { |hook| hook.prepend(AroundProvisioner) }
    %i[up resume reload snapshot_restore].each do |action|
      action_hook(:devvm, :"machine_action_#{action}") { |hook| hook.prepend(JoinAfterWaking) }
    end
    action_hook(:devvm) do |hook|
      hook.before(Vagrant::Action::Builtin::Provision, BeforeProvision)
      hook.before(Vagrant::Action::Builtin::ProvisionerCleanup, RemoveKey)
      hook.before(Vagrant::Action::Builtin::ProvisionerCleanup, AdoptBeforeDestroy)
    end
  end
end
