{#- Accepts or deletes one exact id. Salt takes `match` as a glob or a comma list, so only a prefix
    and 16 hex digits may reach it. The keys' digests are in the master's `devvm_hook_keys`. #}
{%- set post = data.get('post') if data.get('post') is mapping else {} %}
{%- set id, key, action = post.get('id'), post.get('key'), post.get('action') %}
{%- set functions = {'register': 'accept', 'unregister': 'delete'} %}

{%- if id is string and key is string and action is string and action in functions
    and id | regex_match('([a-z0-9][a-z0-9-]*[0-9a-f]{16})\\Z')
    and opts.get('devvm_hook_keys', {}).get(id[:-16], '') | string | lower == key | sha256 %}
devvm_hook:
  wheel.key.{{ functions[action] }}:
    - args:
        - match: {{ id | tojson }}
{%- endif %}
