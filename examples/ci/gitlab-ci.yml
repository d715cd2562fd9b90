# Copy to .gitlab-ci.yml. The runner needs Vagrant and devvm, and a route to the server.
test:
  id_tokens:
    DEVVM_ID_TOKEN:
      aud: https://salt.example.com:9999 # as in server.toml
  variables:
    # Outside the project's folder, which Vagrant shows to the guest.
    DEVVM_HOME: $CI_BUILDS_DIR/devvm-$CI_JOB_ID
  script:
    - vagrant up
    - vagrant ssh -c 'make -C /vagrant test'
  after_script:
    - vagrant destroy --force
    - rm -r "$DEVVM_HOME"
