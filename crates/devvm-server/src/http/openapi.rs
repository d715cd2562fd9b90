//! What the OpenAPI document says besides the routes: the credentials, and the form of every
//! refusal.

use devvm_protocol::{Arch, Problem};
use utoipa::OpenApi;
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme};
use utoipa::openapi::{ContentBuilder, Ref, ResponseBuilder};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "devvm",
        version = "1",
        description = "Ignore fields and codes that you do not know."
    ),
    components(schemas(Arch, Problem))
)]
pub struct Start;

const CREDENTIALS: [(&str, &str); 6] = [
    ("service_key", "devvm_key_…, or an imported key"),
    ("login", "devvm_login_…"),
    ("machine_token", "devvm_machine_…"),
    ("pass", "devvm_pass_…, from inside a ticket"),
    ("vm_token", "devvm_vm_…"),
    ("page_link", "devvm_page_…"),
];

pub fn finish(mut document: utoipa::openapi::OpenApi) -> String {
    for (name, form) in CREDENTIALS {
        let scheme = HttpBuilder::new()
            .scheme(HttpAuthScheme::Bearer)
            .bearer_format(form)
            .build();
        document
            .components
            .get_or_insert_default()
            .add_security_scheme(name, SecurityScheme::Http(scheme));
    }
    let problem = || {
        ContentBuilder::new()
            .schema(Some(Ref::from_schema_name("Problem")))
            .build()
    };
    let operations = document
        .paths
        .paths
        .values_mut()
        .flat_map(|item| [&mut item.get, &mut item.post, &mut item.delete]);
    for operation in operations.flatten() {
        for (status, meaning) in [("4XX", "Refused"), ("503", "Out of order")] {
            let response = ResponseBuilder::new()
                .description(meaning)
                .content("application/problem+json", problem());
            operation
                .responses
                .responses
                .insert(status.to_owned(), response.into());
        }
    }
    document.to_pretty_json().expect("it is plain data") + "\n"
}
