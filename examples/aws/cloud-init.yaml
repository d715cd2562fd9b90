#cloud-config
# User data for an EC2 dev VM whose image has devvm-agent and salt-minion. It holds no secret.
#
# The instance needs a role that the server's `aws_identities` lists. That role needs the policies
# policy-tags.json, to read these tags, and policy-discover-ec2.json, to find the server:
#   devvm:server  provider=aws tag_key=role tag_value=salt-master   (or a URL)
#   devvm:pin     the pin that `devvm-server doctor` shows
#   devvm:group   linux-dev-vm                                      (if several groups list the role)

# The agent sets the hostname, and cloud-init would set it back at the next boot.
preserve_hostname: true
runcmd:
  - devvm-agent join --aws --fresh && salt-call state.apply
