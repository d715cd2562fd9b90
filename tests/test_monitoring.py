"""The alert rules under promtool, and the API against its document under Schemathesis."""

import json
import os
import re
from pathlib import Path

import pytest

from helpers import api_login, enrolment, token
from lab.aws import TOOLS, Mock
from lab.process import REPO, run, write

RULES = REPO / "examples/prometheus/alerts.yml"


def promtool(*args, **options):
    return run([Path(os.environ["DEVVM_RIG"], "promtool"), *args], **options)


@pytest.mark.needs("promtool")
def test_each_alert_fires_on_its_fault_and_not_before(scratch):
    promtool("check", "rules", RULES).ok()
    faults = {
        "DevvmDown": ("devvm_healthy", "1x30 0x30"),
        "DevvmFailingRequests": ('devvm_requests_total{outcome="database_failed"}', "0x30 1+1x30"),
        "DevvmChoreStopped": ("devvm_chore_stopped", "0 1 0x29 1x30"),
        "DevvmMasterBehind": ("devvm_owed_keys", "0 1 0x29 1x30"),
        "DevvmRotationOverdue": ("devvm_rotation_overdue", "0x30 1x30"),
        "DevvmKeysLost": ("devvm_lost_keys", "0x30 5x30"),
        "DevvmLapsesHeldBack": ("devvm_lapses_held_back", "0x30 5x30"),
        "DevvmVmsNotConfigured": ('devvm_vm_health{group="a",health="not_connected"}', "1x20 3x40"),
        "DevvmFailureSpreading": ('devvm_cause_owners{kind="state",name="a"}', "_x35 6x30"),
        "DevvmPeopleUnchecked": ("devvm_unchecked_people", "0x30 5x30"),
        "DevvmCertificateEnding": ("devvm_certificate_expiry_timestamp_seconds", "1212000x60"),
    }
    assert set(faults) == set(re.findall(r"alert: (\w+)", RULES.read_text()))
    firing = 'count(ALERTS{alertstate="firing"}) or vector(0)'
    # In a large group, a few are no reason for an alert.
    harmless = [
        ('devvm_vm_health{group="b",health="highstate_failed"}', "5x60"),
        ('devvm_vm_health{group="b",health="ok"}', "95x10 1x50"),
        # Nor do halted VMs make them one.
        ('devvm_vm_health{group="b",health="offline"}', "0x10 94x50"),
        ('devvm_vm_health{group="c",health="offline"}', "50x60"),
        # Nor do those whose agent is too old to tell.
        ('devvm_vm_health{group="d",health="highstate_failed"}', "2x60"),
        ('devvm_vm_health{group="d",health="unknown"}', "198x60"),
        *[
            (f'devvm_vms{{group="{group}",state="active"}}', f"{size}x60")
            for group, size in {"a": 3, "b": 100, "c": 50, "d": 200}.items()
        ],
    ]
    harmless += [
        ("devvm_causes", "3x60"),
        # Nor is it one that many owners' VMs are new, or that an old failure stays.
        ('devvm_cause_owners{kind="health",name="not_configured"}', "_x35 50x30"),
        ('devvm_cause_owners{kind="state",name="old"}', "50x60"),
    ]
    series = [*faults.values(), *harmless]
    test = {
        "input_series": [{"series": name, "values": values} for name, values in series],
        "interval": "1m",
        "promql_expr_test": [
            {"expr": firing, "eval_time": at, "exp_samples": [{"labels": "{}", "value": count}]}
            for at, count in [("25m", 0), ("55m", len(faults))]
        ],
    }
    document = json.dumps({"rule_files": [str(RULES)], "tests": [test]})
    promtool("test", "rules", write(scratch / "test.yml", document)).ok()


@pytest.mark.needs("schemathesis")
def test_schemathesis_finds_no_failure_and_no_answer_outside_the_document(server, scratch):
    document = server.call("GET", "/v1/openapi.json").body
    assert document == json.loads((REPO / "docs/openapi.json").read_text())
    server.take_the_hook()
    login, body, machine = api_login(server), enrolment(), token("machine")
    ticket = server.call("POST", "/v1/tickets", login, {"machine_token": machine}).body["pass"]
    server.call("POST", "/v1/vms", ticket, body)

    # Real values among the random ones, so that successes are checked too.
    def example(path, value):
        content = document["paths"][path]["post"]["requestBody"]["content"]
        content["application/json"]["example"] = value

    example("/v1/vms", enrolment())
    example("/v1/tickets", {"machine_token": token("machine")})
    example("/hook/dev/service", {"id": enrolment()["id"], "key": server.key, "action": "register"})
    document["paths"]["/v1/vms/{id}"]["get"]["parameters"][0]["example"] = body["id"]
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    command = [TOOLS / "schemathesis", "run", write(scratch / "api.json", json.dumps(document))]
    command += ["--url", server.url, "--tls-verify", server.folder / "ca.pem", "--seed=1"]
    command += [f"--checks={checks},response_schema_conformance", "--max-examples=25"]
    command += ["--phases=examples,coverage,fuzzing", "--suppress-health-check=all"]
    with Mock() as aws:
        server.use_sts(aws.url)
        for bearer, choice in [
            (login, "--exclude-path=/v1/login"),
            (server.key, "--include-path-regex=^/v1/(group|logins|vms)$"),
            (body["vm_token"], "--include-path-regex=^/v1/vm(/renew|/report)?$"),
            (machine, "--include-path=/v1/machine"),
            (login, "--include-path=/v1/login"),
        ]:
            run([*command, choice, "-H", f"Authorization: Bearer {bearer}"], cwd=scratch).ok()
    log = server.log.read_text()
    assert "status=5" not in log and "panicked" not in log
    for route in "POST /v1/vms", "GET /v1/vms/{id}", "POST /v1/logins", "POST /hook/dev/service":
        assert f"{route} status=200" in log
