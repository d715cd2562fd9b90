# frozen_string_literal: true

# Vagrant's own VirtualBox provider, over a driver that has containers in place of VBoxManage.

require_relative "container"
require Vagrant.source_root.join("plugins/providers/virtualbox/provider")

module Stubs
  # Stands in for the provider's Driver::Meta.
  class VirtualBoxDriver
    ANSWERS = {
      version: "7.0.0", max_network_adapters: 8, list_snapshots: ["live"],
      read_vms: {}, read_used_ports: {}, read_network_interfaces: {}, read_forwarded_ports: [],
      read_machine_folder: "/nonexistent/machines", read_guest_additions_version: nil,
      read_mac_address: "080027000000"
    }.freeze
    WITHOUT_EFFECT = %i[
      verify! set_name set_mac_address clear_forwarded_ports forward_ports enable_adapters
      execute_command delete_unused_host_only_networks clear_shared_folders create_snapshot
    ].freeze
    ACTIONS = {
      start: :start, resume: :start, suspend: :suspend, halt: :stop, discard_saved_state: :stop,
      restore_snapshot: :restore_live_snapshot, delete: :delete
    }.freeze

    ANSWERS.each { |name, answer| define_method(name) { |*| answer } }
    WITHOUT_EFFECT.each { |name| define_method(name) { |*| nil } }
    ACTIONS.each { |name, action| define_method(name) { |*| @container.public_send(action) } }

    attr_reader :uuid, :container

    #: (String?) -> void
    def initialize(uuid = nil)
      @container = Container.new(uuid)
      @uuid = uuid unless @container.state == :not_created
    end

    #: (String) -> String
    def import(_box)
      Container.create
    end

    # The disk has only the folders where Salt and devvm keep their files.
    #: (String) -> void
    def export(path)
      File.write(path, "")
      %w[/etc /var/lib].each { |folder| @container.copy(folder, File.dirname(path)) }
    end

    #: () -> Symbol
    def read_state
      @container.state == :off ? :poweroff : @container.state
    end
  end
end

provider = VagrantPlugins::ProviderVirtualBox
provider::Driver::Meta.define_singleton_method(:new) { |*id| Stubs::VirtualBoxDriver.new(*id) }
provider::Provider.define_method(:ssh_info) { { host: driver.container.address, port: 22 } }
