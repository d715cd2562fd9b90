//! Every route and page, against every kind of caller.

use std::collections::BTreeSet;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::steps::name_admins;
use crate::harness::provider::{Provider, with_provider};
use crate::harness::sample::{enrolment, key_id, token};
use crate::harness::{Answer, Database, Server, World, wait_until};

/// `{id}` is a VM of the developer, and `guest` is that VM. The suspended and the removed person
/// were leads and admins. A cell is the answer's status, or `sees` for a 200 that shows that VM.
const TABLE: &str = "
                                      stranger key guest developer another viewer lead other-lead suspended removed admin
GET    /healthz                       200      200 200   200       200     200    200  200        200       200     200
GET    /v1/openapi.json               200      200 200   200       200     200    200  200        200       200     200
POST   /hook/dev/service              401      403 401   401       401     401    401  401        401       401     401
GET    /v1/group                      401      200 401   200       200     200    200  200        401       401     200
POST   /v1/logins                     401      200 401   401       401     401    401  401        401       401     401
POST   /v1/aws/challenges             403      403 403   403       403     403    403  403        403       403     403
POST   /v1/aws/identity               422      422 422   422       422     422    422  422        422       422     422
POST   /v1/aws/logins                 422      422 422   422       422     422    422  422        422       422     422
POST   /v1/sso/browser-flows          200      200 200   200       200     200    200  200        200       200     200
POST   /v1/sso/device-flows           200      200 200   200       200     200    200  200        200       200     200
POST   /v1/sso/logins                 401      401 401   401       401     401    401  401        401       401     401
POST   /v1/id-tokens/logins           401      401 401   401       401     401    401  401        401       401     401
POST   /v1/login/take-along           401      401 401   200       200     200    200  200        401       401     200
POST   /v1/login/inherit              401      401 401   200       200     200    200  200        401       401     200
POST   /v1/tickets                    401      401 401   200       200     200    200  200        401       401     200
POST   /v1/machines/claim             401      401 401   200       200     200    200  200        401       401     200
DELETE /v1/machine                    401      401 401   401       401     401    401  401        401       401     401
POST   /v1/vms                        401      200 401   200       200     200    200  403        401       401     200
GET    /v1/vms                        401      401 401   sees      200     200    200  200        401       401     200
GET    /v1/group/vms                  401      401 401   403       403     sees   sees 200        401       401     403
GET    /v1/causes                     401      401 401   200       200     200    200  200        401       401     200
GET    /v1/vms/{id}                   401      401 401   sees      403     sees   sees 403        401       401     403
GET    /v1/vms/{id}/details           401      401 401   sees      403     sees   sees 403        401       401     403
DELETE /v1/vms/{id}                   401      401 401   sees      403     403    sees 403        401       401     403
GET    /v1/master                     401      401 401   200       200     200    200  200        401       401     200
GET    /v1/agents/{arch}              401      401 401   404       404     404    404  404        401       401     404
GET    /v1/agents/{arch}/binary       401      401 401   404       404     404    404  404        401       401     404
GET    /v1/vm                         401      401 sees  401       401     401    401  401        401       401     401
POST   /v1/vm/renew                   401      401 sees  401       401     401    401  401        401       401     401
POST   /v1/vm/report                  401      401 200   401       401     401    401  401        401       401     401
GET    /v1/vm/salt-installer          401      401 404   401       401     401    401  401        401       401     401
DELETE /v1/vm                         401      401 sees  401       401     401    401  401        401       401     401
GET    /v1/admin/keys                 401      401 401   403       403     403    403  403        401       401     200
POST   /v1/admin/keys                 401      401 401   403       403     403    403  403        401       401     200
POST   /v1/admin/keys/{key_id}/retire 401      401 401   403       403     403    403  403        401       401     200
GET    /v1/admin/people               401      401 401   403       403     403    403  403        401       401     200
GET    /v1/admin/person               401      401 401   403       403     403    403  403        401       401     sees
POST   /v1/admin/person/allow         401      401 401   403       403     403    403  403        401       401     200
GET    /v1/admin/logins               401      401 401   403       403     403    403  403        401       401     200
POST   /v1/admin/plans                401      401 401   403       403     403    403  403        401       401     200
POST   /v1/admin/endings              401      401 401   403       403     403    403  403        401       401     200
POST   /v1/page-links                 401      401 401   200       200     200    200  200        401       401     200
POST   /v1/page-sessions              401      401 401   401       401     401    401  401        401       401     401
GET    /sign-in                       200      200 200   200       200     200    200  200        200       200     200
GET    /sign-in.js                    200      200 200   200       200     200    200  200        200       200     200
GET    /search.js                     200      200 200   200       200     200    200  200        200       200     200
GET    /style.css                     200      200 200   200       200     200    200  200        200       200     200
GET    /                              401      401 401   sees      200     sees   sees 200        401       401     200
GET    /search                        303      303 303   303       303     303    303  303        303       303     303
GET    /audit                         401      401 401   403       403     sees   sees 200        401       401     403
GET    /vms/{id}                      401      401 401   sees      404     sees   sees 404        401       401     404
GET    /vms/{id}/restore              401      401 401   403       404     403    sees 404        401       401     404
POST   /vms/{id}/restore              401      401 401   403       404     403    303  404        401       401     404
GET    /vms/{id}/remove               401      401 401   403       404     403    sees 404        401       401     404
POST   /vms/{id}/remove               401      401 401   403       404     403    303  404        401       401     404
POST   /sign-out                      401      401 401   200       200     200    200  200        401       401     200
DELETE /v1/login                      401      401 401   200       200     200    200  200        200       401     200
";

/// What a caller sends with every request. A part that it lacks is empty.
#[derive(Default, Clone)]
struct Caller {
    bearer: String,
    cookie: String,
}

fn rows() -> impl Iterator<Item = Vec<&'static str>> {
    TABLE
        .lines()
        .skip(1)
        .map(|line| line.split_whitespace().collect())
}

#[test]
fn the_table_has_every_route() {
    let world = World::new();
    // A router has no list of its paths, but it shows them.
    let shown = format!("{:?}", devvm_server::http::all_routes());
    let pattern = Regex::new(r#"RouteId\(\d+\): "(/[^"]*)""#).unwrap();
    let mut served = BTreeSet::new();
    for found in pattern
        .captures_iter(&shown)
        .filter(|it| !it[1].contains("fallback"))
    {
        let answer = world
            .server
            .request("TRACE", &found[1].replace(['{', '}'], ""))
            .send();
        let methods = answer.headers["allow"]
            .split(',')
            .filter(|it| *it != "HEAD");
        served.extend(methods.map(|method| format!("{method} {}", &found[1])));
    }
    let listed: BTreeSet<_> = rows().skip(1).map(|row| row[..2].join(" ")).collect();
    assert_eq!(served, listed);
}

#[test]
fn each_caller_gets_what_the_table_says() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        let names = rows().next().unwrap();
        let mut callers = callers(&world, provider);
        let developer = callers[3].clone();
        let mut vm = Value::Null;
        let mut wrong = Vec::new();

        for row in rows().skip(1) {
            let (method, path) = (row[0], row[1]);
            assert_eq!(row.len() - 2, callers.len());
            for (column, wanted) in row[2..].iter().enumerate() {
                if !is_active(&world, &vm) {
                    vm = enrolment();
                    server.enrol(&developer.bearer, &vm).ok();
                    callers[2].bearer = vm["vm_token"].as_str().unwrap().to_owned();
                }
                let id = vm["id"].as_str().unwrap();
                let answer = call(server, &callers[column], method, path, id);
                let got = match answer.status {
                    200 if answer.body.contains(id) => "sees".to_owned(),
                    status => status.to_string(),
                };
                if got != *wanted {
                    wrong.push(format!("{method} {path} by {}: {got}", names[column]));
                }
                let is_removal = path.ends_with("remove") || path.starts_with("/v1/vm");
                let may_be_gone = answer.status < 400 && method != "GET" && is_removal;
                assert!(may_be_gone || is_active(&world, &vm), "{method} {path}");
            }
        }
        assert_eq!(wrong, [""; 0]);
    });
}

/// In the order of the table's columns. The guest's token is left for later.
fn callers(world: &World, provider: &Provider) -> Vec<Caller> {
    let server = &world.server;
    provider.serve(server, "recheck_every = \"1s\"");
    server.change("hook = false", "hook = true");
    server.set_in_group(
        r#"viewers = [{ person = "viewer" }]
           leads = [{ person = "lead" }, { person = "removed" }, { oidc = "company", anyone = true }]"#,
    );
    server.add_group("qa");
    server.change("\"qa-\"", "\"qa-\"\nleads = [{ person = \"other-lead\" }]");
    name_admins(
        server,
        r#"{ person = "admin" }, { person = "removed" }, { oidc = "company", anyone = true }"#,
    );
    let person = |group, name| {
        let key = server.run(&["key", "add", group, "--person", name]).text();
        with_session(server, server.log_in(&key))
    };
    let [developer, another, viewer, lead, removed, admin] =
        ["developer", "another", "viewer", "lead", "removed", "admin"]
            .map(|name| person("linux-dev-vm", name));
    let laptop = world.host("laptop");
    laptop.sign_in(server, provider, "bob").ok();
    let suspended = with_session(server, laptop.token());

    server.run(&["person", "remove", "removed", "--yes"]).ok();
    provider.change("bob", json!({ "disabled": true }));
    wait_until(|| Database::Sqlite.count(server, "sign_ins WHERE refused_at IS NOT NULL") == 1);
    let key = Caller {
        bearer: server.key.clone(),
        ..Caller::default()
    };
    let other_lead = person("qa", "other-lead");
    let (stranger, guest) = Default::default();
    vec![
        stranger, key, guest, developer, another, viewer, lead, other_lead, suspended, removed,
        admin,
    ]
}

fn with_session(server: &Server, login: String) -> Caller {
    let link = server
        .post("/v1/page-links")
        .bearer(&login)
        .send()
        .field("token");
    Caller {
        cookie: server.sign_in(&format!("#{link}")),
        bearer: login,
    }
}

fn is_active(world: &World, vm: &Value) -> bool {
    world.master.keys().iter().any(|id| vm["id"] == **id)
}

/// Each request is as good as that caller could make it.
fn call(server: &Server, caller: &Caller, method: &str, path: &str, id: &str) -> Answer {
    let session = caller.cookie.trim_start_matches("__Host-devvm=");
    let body = match path {
        "/hook/dev/service" => json!({ "id": id, "key": caller.bearer, "action": "unregister" }),
        "/v1/logins" => json!({ "owner": "typed" }),
        "/v1/sso/browser-flows" => json!({ "callback_port": 1234 }),
        "/v1/sso/logins" => json!({ "flow": caller.bearer }),
        "/v1/id-tokens/logins" => json!({ "id_token": caller.bearer }),
        "/v1/login/take-along" => json!({ "earlier_login": caller.bearer }),
        "/v1/login/inherit" => json!({ "ended_login": "0".repeat(64) }),
        "/v1/tickets" => json!({ "machine_token": token("machine") }),
        "/v1/machines/claim" => json!({ "machine_tokens": [token("machine")] }),
        "/v1/vms" => enrolment(),
        "/v1/admin/keys" => json!({ "groups": ["qa"], "person": "newcomer" }),
        "/v1/admin/person/allow" => json!({ "name": "another" }),
        "/v1/admin/plans" | "/v1/admin/endings" => json!({ "person": "newcomer" }),
        _ => json!({ "form_token": devvm_protocol::Digest::of(format!("form {session}")) }),
    };
    let path = match path {
        "/v1/admin/person" => format!("{path}?name=developer"),
        "/v1/admin/keys/{key_id}/retire" => {
            path.replace("{key_id}", &key_id(&server.add_key(&["--person", "spare"])))
        }
        _ => path.replace("{id}", id).replace("{arch}", "riscv64"),
    };
    let mut request = server.request(method, &path);
    // The server answers 429 after many bad credentials from one address.
    request = request.with_new_source();
    if !caller.bearer.is_empty() {
        request = request.bearer(&caller.bearer);
    }
    if method == "POST" {
        request = request.json(&body);
    }
    request.header("Cookie", &caller.cookie).send()
}
