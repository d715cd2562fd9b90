# frozen_string_literal: true

Gem::Specification.new do |gem|
  gem.name = "vagrant-devvm"
  gem.version = File.read("#{__dir__}/../Cargo.toml")[/^version = "(.+)"/, 1]
  gem.summary = "Has the Salt master trust a machine from `vagrant up` until `vagrant destroy`."
  gem.description = "Loads the :devvm provisioner of the devvm program on the PATH."
  gem.authors = ["The devvm authors"]
  gem.licenses = ["MIT", "Apache-2.0"]
  gem.required_ruby_version = ">= 2.7"
  gem.files = %w[vagrant/devvm.rb vagrant/vagrant-devvm.rb LICENSE-APACHE LICENSE-MIT]
  gem.require_paths = ["vagrant"]
  gem.metadata["rubygems_mfa_required"] = "true"
end
