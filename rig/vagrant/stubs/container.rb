# frozen_string_literal: true

require "open3"

module Stubs
  # A hypervisor's machine, played by a container of the rig. A suspended one is a paused container.
  class Container
    STATES = { "running" => :running, "paused" => :saved }.freeze
    OPTIONS = %w[
      --pull=never --stop-signal=SIGRTMIN+3 --cgroupns=private --cap-add=SYS_ADMIN
      --tmpfs=/run --tmpfs=/run/lock --dns=127.0.0.1
    ].freeze

    # Returns its id.
    #: () -> String
    def self.create
      docker("create", *OPTIONS, "devvm-guest")
    end

    #: (*String) -> String
    def self.docker(*words)
      output, errors, status = Open3.capture3("docker", *words)
      status.success? ? output.strip : raise(IOError, errors)
    end

    #: (String?) -> void
    def initialize(id)
      @id = id.to_s
    end

    #: () -> (:running | :saved | :off | :not_created)
    def state
      STATES.fetch(docker("inspect", "--format={{.State.Status}}"), :off)
    rescue IOError
      :not_created
    end

    #: () -> String
    def address
      docker("inspect", "--format={{.NetworkSettings.IPAddress}}")
    end

    #: () -> void
    def start
      docker(state == :saved ? "unpause" : "start")
    end

    # With cgroup v1, Docker can fail to freeze a busy container, and then leaves it running.
    #: (?tries: Integer) -> void
    def suspend(tries: 10)
      docker("pause")
    rescue IOError => e
      tries > 1 && e.message.include?("unable to freeze") ? suspend(tries: tries - 1) : raise
    end

    # A snapshot holds no data here, so a machine that is to be restored must stay as it is.
    #: () -> void
    def stop
      suspend if state == :running
    end
    alias restore_live_snapshot stop

    #: (String, String) -> void
    def copy(folder, target)
      Container.docker("cp", "#{@id}:#{folder}", target)
    end

    #: () -> void
    def delete
      docker("rm", "--force")
    end

    private

    def docker(*words)
      Container.docker(*words, @id)
    end
  end
end
