//! The routes and their fields. The server derives its description from its handlers' own types.

use serde_json::Value;

use super::list::{self, Words};
use crate::harness::World;

#[test]
fn routes_and_their_fields() {
    let World { server, .. } = &World::new();
    let document = server.get("/v1/openapi.json").send().ok().json();
    list::check("routes", |route, _| {
        let (method, path) = route.split_once(' ').unwrap();
        let operation = document["paths"][path].get(method.to_lowercase())?;
        let mut fields = Words::new();
        for (prefix, message) in [
            ("", &operation["responses"]["200"]),
            ("body", &operation["requestBody"]),
            ("refusal", &operation["responses"]["4XX"]),
        ] {
            for (_, content) in members(&message["content"]) {
                add_fields(&document, &content["schema"], prefix, &mut fields);
            }
        }
        for parameter in items(&operation["parameters"]) {
            let [place, name] = ["in", "name"].map(|key| parameter[key].as_str().unwrap());
            fields.insert(format!("{place}.{name}"));
        }
        Some(fields)
    });
}

fn add_fields(document: &Value, schema: &Value, path: &str, fields: &mut Words) {
    let referred = schema["$ref"].as_str();
    let referred = referred.map(|pointer| document.pointer(&pointer[1..]).unwrap());
    let parts = ["allOf", "oneOf", "anyOf"].map(|key| items(&schema[key]));
    let parts = parts.into_iter().flatten().chain(schema.get("items"));
    for part in parts.chain(referred) {
        add_fields(document, part, path, fields);
    }
    for value in items(&schema["enum"]).filter_map(Value::as_str) {
        fields.insert(format!("{path}={value}"));
    }
    for (name, property) in members(&schema["properties"]) {
        let path = list::within(path, name);
        add_fields(document, property, &path, fields);
        fields.insert(path);
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
