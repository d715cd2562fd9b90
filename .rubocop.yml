AllCops:
  NewCops: enable
  SuggestExtensions: false
  TargetRubyVersion: 2.7 # Vagrant 2.3's
  Exclude:
    - packaging/rpm/devvm.spec # RPM's, and no Ruby.
    - target/**/*

Layout/LeadingCommentSpace:
  Enabled: false # `#:` starts an inline RBS signature.

Layout/LineLength:
  Max: 100

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

Naming/FileName:
  Exclude:
    - vagrant/vagrant-devvm.rb # Vagrant looks for the name of the gem.

Metrics/AbcSize:
  Max: 25
