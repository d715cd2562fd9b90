"""Finds a master's settings, as Salt itself resolves them.

The runner in examples/salt-api gives the same ones.
"""

import os
import sys

import salt.config
import salt.crypt
import salt.version

VALUES = """id ret_port publish_port pki_dir cluster_id cluster_pki_dir keys.cache_driver key_cache
    cachedir cache pillar.cache_driver transport master_sign_key_name publish_signing_algorithm
    signing_algorithm symmetric_algorithm key_type pidfile interface minimum_auth_version"""
SWITCHES = """auto_accept open_mode preserve_minion_cache rotate_aes_key ssl zmq_filtering
    master_sign_pubkey sign_pub_messages require_minion_sign_messages fips_mode"""

options = salt.config.master_config(sys.argv[1])
found = {name: options.get(name) or None for name in VALUES.split()}
found |= {name: bool(options.get(name)) for name in SWITCHES.split()}
found["fips_mode"] = found["fips_mode"] or bool(getattr(salt.crypt, "fips_enabled", bool)())
found["ret_port"] = int(options["ret_port"])
found["publish_port"] = int(options["publish_port"])
found["salt_version"] = salt.version.__version__
found["salt_folder"] = os.path.dirname(salt.__file__)
answer = found
