"""Prints the named settings of a master as JSON, as Salt itself resolves them."""

import json
import sys

import salt.config

options = salt.config.master_config(sys.argv[1])
print(json.dumps({name: options.get(name) for name in sys.argv[2:]}))
