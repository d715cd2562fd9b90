# frozen_string_literal: true

require "json"
require "open3"

module Devvm
  # Runs the `devvm` program for one machine, and serves its requests. The other end of that
  # exchange is crates/devvm/src/guest/plugin_channel.rs.
  class Program
    #: (Vagrant::Machine) -> void
    def initialize(machine)
      @machine = machine
      @config = Declaration.new(machine).entry&.config
    end

    # The options that tell devvm which server is meant.
    #: () -> Hash[Symbol, untyped]
    def server_options
      { project: @machine.env.root_path, group: @config.group, guest_server: @config.guest_server }
    end

    # Returns the command's result, if it has one. Vagrant's own Subprocess would log the ticket.
    #: (*String, **untyped) -> untyped
    def run(*words, **options)
      argv = command(words, options, "DEVVM_JSON_MESSAGES" => "1")
      Open3.popen3(*argv) do |replies, requests, messages, process|
        error = Thread.new { show(messages.binmode) }
        result = serve(requests.binmode, replies.binmode)
        process.value.success? ? result : raise(Error, error.value || process.value.to_s)
      ensure
        replies.close
        error.join
      end
    end

    # For what must not fail the Vagrant command that it is a part of.
    #: (*String, **untyped) -> void
    def run_or_warn(*words, **options)
      run(*words, **options)
    rescue Error => e
      @machine.ui.warn(e.message)
    end

    #: () -> bool
    def terminal?
      $stderr.tty? && !@machine.env.ui.is_a?(Vagrant::UI::MachineReadable)
    end

    # Lets devvm ask its questions on the terminal.
    #: (*String, **untyped) -> bool?
    def run_on_terminal(*words, **options)
      system(*command(words, options))
    end

    private

    # Vagrant's launcher points variables such as SSL_CERT_FILE at its own files.
    def command(words, options, env = {})
      launchers = Vagrant.in_installer? ? { "SSL_CERT_FILE" => nil } : {}
      users = Vagrant.original_env.reject { |_, value| value.empty? }
      env = launchers.merge(users, env, "DEVVM_VAGRANT_FOLDER" => @machine.data_dir.to_s)
      flags = options.select { |_, value| value }.map do |name, value|
        "--#{name.to_s.tr("_", "-")}#{"=#{value}" unless value == true}"
      end
      [env, "devvm", *words, *flags]
    end

    # Shows notes and warnings as they come, and returns the error, if there is one.
    def show(messages)
      messages.each_line.filter_map do |line|
        level, text = parse_message(Devvm.utf8(line).chomp).values_at("level", "rendered")
        clear_bar
        next text if level == "error"

        @has_bar = level == "progress"
        @machine.ui.public_send(level == "warning" ? :warn : :detail, text, new_line: !@has_bar)
        nil
      end.last
    ensure
      clear_bar
    end

    def clear_bar
      @machine.ui.clear_line if @has_bar
      @has_bar = false
    end

    # What devvm has started, such as a credential helper, may write any text.
    def parse_message(line)
      message = JSON.parse(line)
      message.is_a?(Hash) && message.key?("rendered") ? message : { "rendered" => line }
    rescue JSON::ParserError
      { "rendered" => line }
    end

    def serve(requests, replies)
      requests.each_line do |line|
        request = JSON.parse(Devvm.utf8(line))
        return request["result"] if request["request"] == "finish"

        answer(request) { |reply| reply_with(replies, reply) }
      end
      nil
    end

    def answer(request)
      guest = Guest.new(@machine)
      on_line = ->(line) { yield({ line: line }) }
      case request["request"]
      when "options" then yield({ **free_options, ssh: (guest.direct_ssh if request["with_ssh"]) })
      when "upload" then yield({ status: guest.upload(request["from"], request["to"], &on_line) })
      when "run"
        request["secrets"].each { |secret| Vagrant::Util::CredentialScrubber.sensitive(secret) }
        yield({ status: guest.run(request["script"], &on_line) })
      end
    end

    # These may be any Ruby value, which no flag could carry.
    def free_options
      %i[grains saltenv pillarenv pillar].to_h { |name| [name, @config.public_send(name)] }
    end

    def reply_with(replies, reply)
      replies.puts(JSON.generate(reply))
    rescue JSON::JSONError, EncodingError
      raise Error, "`grains`, `saltenv`, `pillarenv` and `pillar` must be text in UTF-8, or numbers"
    rescue Errno::EPIPE
      # Ctrl-C has ended devvm. The guest stops its states once Vagrant has closed the connection.
      raise Error, "interrupted"
    end
  end
end
