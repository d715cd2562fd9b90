# frozen_string_literal: true

# Vagrant loads a plugin by its gem's name.
require_relative "devvm"
