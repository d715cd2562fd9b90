# frozen_string_literal: true

# Vagrant's own Hyper-V provider and driver, over containers in place of its PowerShell scripts.

require_relative "container"
require Vagrant.source_root.join("plugins/providers/hyperv/provider")

module Stubs
  # Replaces the driver's way to run a script.
  module HyperVScripts
    ACTIONS = {
      start_vm: :start, resume_vm: :start, suspend_vm: :suspend, stop_vm: :stop,
      restore_snapshot: :restore_live_snapshot, delete_vm: :delete
    }.freeze
    LISTS = {
      get_switches: [{ "Name" => "rig", "Id" => "1" }],
      list_snapshots: [{ "Name" => "live" }],
      list_hdds: []
    }.freeze

    #: (Symbol | String, ?Hash[untyped, untyped]) -> untyped
    def execute(script, _options = {})
      container = Container.new(vm_id)
      case script
      when *ACTIONS.keys then container.public_send(ACTIONS[script])
      when :import_vm then { "id" => Container.create }
      when :get_vm_status then { "state" => container.state.to_s }
      when :get_network_config then { "ip" => container.address }
      else LISTS.fetch(script, { "result" => true })
      end
    end
  end
end

VagrantPlugins::HyperV::Driver.prepend(Stubs::HyperVScripts)
VagrantPlugins::HyperV::Provider.define_singleton_method(:usable?) { |*| true }
