# Alert rules for a job named devvm that scrapes each server's `metrics_listen`.
groups:
  - name: devvm
    rules:
      - alert: DevvmDown
        expr: up{job="devvm"} == 0 or devvm_healthy == 0
        for: 5m
        annotations:
          summary: No VM can join here. Run devvm-server doctor.
      - alert: DevvmFailingRequests
        expr: sum by (instance) (rate(devvm_requests_total{outcome=~".*_failed"}[5m])) > 0
        for: 10m
        annotations:
          summary: The database, the key store or STS keeps failing. The log has the cause.
      - alert: DevvmChoreStopped
        expr: devvm_chore_stopped == 1
        for: 5m
        annotations:
          summary: The server cannot do one of its chores. The log has the cause.
      - alert: DevvmMasterBehind
        expr: max by (master) (devvm_owed_keys) > 0 or max by (master) (devvm_master_served) == 0
        for: 10m
        annotations:
          summary: A master is not following the registry, and may still accept removed VMs.
      - alert: DevvmRotationOverdue
        expr: max by (master) (devvm_rotation_overdue) == 1
        annotations:
          summary: A master has not changed its AES key, so removed VMs still get jobs. Run devvm-server doctor.
      - alert: DevvmKeysLost
        expr: max by (master) (devvm_lost_keys) > 0
        annotations:
          summary: Many keys went at once. If the master was rebuilt, run devvm-server vm restore.
      - alert: DevvmLapsesHeldBack
        expr: max by (group) (devvm_lapses_held_back) > 0
        for: 15m
        annotations:
          summary: Many VMs are due to lapse. Check that guests can reach the server, and who is suspended.
      - alert: DevvmVmsNotConfigured
        # One developer's experiment is no reason to wake anybody. A tenth of a group is. Offline VMs
        # count towards the group's size, so that halting some never raises the others' share.
        expr: |
          sum by (group) (max by (group, health)
            (devvm_vm_health{health=~"highstate_failed|not_configured|not_connected|minion_down"})) > 1
          and sum by (group) (devvm_vm_health{health=~"highstate_failed|not_configured|not_connected|minion_down"})
            > 0.1 * sum by (group) (devvm_vms{state="active"})
        for: 30m
        annotations:
          summary: Salt is not configuring many VMs that are online. Run devvm-server vm causes.
      - alert: DevvmFailureSpreading
        # A halted VM keeps its failure, so this goes by how many more owners have it than before.
        # A cause that was not shown then counts as 0 only if all causes were shown.
        expr: |
          max by (kind, name) (devvm_cause_owners{kind!="health"} - (devvm_cause_owners offset 30m
            or devvm_cause_owners * 0 and on (instance) devvm_causes offset 30m <= 20)) >= 5
        for: 5m
        annotations:
          summary: "One failure has reached many developers: {{ $labels.kind }} {{ $labels.name }}. Run devvm-server vm causes."
      - alert: DevvmPeopleUnchecked
        expr: max(devvm_unchecked_people) > 0
        for: 15m
        annotations:
          summary: The identity provider gives no verdicts, so a leaver would not be noticed. Run devvm-server doctor.
      - alert: DevvmCertificateEnding
        expr: devvm_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        annotations:
          summary: A certificate ends within two weeks.
