# frozen_string_literal: true

# Loads the Vagrant plugin of the installed `devvm`, so this file never needs an upgrade.
return if Vagrant.plugin("2").manager.provisioners.key?(:devvm)

require "open3"
begin
  source, errors, status = Open3.capture3("devvm", "plugin", "source", binmode: true)
  problem = status.exitstatus == 2 ? "`devvm` is too old: upgrade it" : "`devvm` failed: #{errors}"
rescue SystemCallError => e
  problem = "cannot run `devvm` (#{e.message}): install its package, or put it on the PATH"
end
TOPLEVEL_BINDING.eval(source.force_encoding("UTF-8"), "devvm plugin source") if status&.success?
return if status&.success?

# Without the plugin, a machine can still be inspected, entered, halted and destroyed.
refusal = Class.new(Vagrant::Errors::VagrantError) { define_method(:error_message) { problem } }
stand_in = Class.new(Vagrant.plugin("2")) { name "devvm" }
stand_in.provisioner(:devvm) { Vagrant.plugin("2", :provisioner) }
%i[up reload resume snapshot_restore provision package destroy].each do |action|
  check = lambda do |env|
    next if env[:machine].config.vm.provisioners.none? { |entry| entry.type == :devvm }
    raise refusal unless action == :destroy || env[:provision_enabled] == false

    warning = "#{problem}\nThe machine's key stays on the master until you run `devvm prune`."
    env[:machine].ui.warn(warning) if action == :destroy && env[:machine].id
  end
  stand_in.action_hook(:devvm, :"machine_action_#{action}") { |hook| hook.prepend(check) }
end
