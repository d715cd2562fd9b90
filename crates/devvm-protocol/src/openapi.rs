//! The schemas of the types that travel as text.

use std::borrow::Cow;

use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::*;

macro_rules! text_schemas {
    ($($type:ident: $pattern:expr, $description:literal;)*) => {$(
        impl PartialSchema for $type {
            fn schema() -> RefOr<Schema> {
                let text = ObjectBuilder::new().schema_type(Type::String);
                text.pattern::<&str>($pattern).description(Some($description)).into()
            }
        }

        impl ToSchema for $type {
            fn name() -> Cow<'static, str> {
                stringify!($type).into()
            }
        }
    )*};
}

text_schemas! {
    VmId: Some("^[a-z0-9][a-z0-9-]{0,46}[0-9a-f]{16}$"), "A group's prefix and 16 hex digits.";
    Prefix: Some("^[a-z0-9][a-z0-9-]{0,46}$"), "What a group's ids start with.";
    GroupName: Some("^[a-z0-9][a-z0-9-]{0,62}$"), "A group of server.toml.";
    Arch: Some("^[a-z0-9_]{1,32}$"), "A guest's `uname -m`.";
    Digest: Some("^[0-9a-f]{64}$"), "SHA-256, in hex.";
    KeyId: Some("^[0-9a-f]{12}$"), "A service key's id.";
    LoginId: Some("^[0-9a-f]{12}$"), "A login's id.";
    Period: None, "A length of time, such as `12h` or `7d`.";
    Label: None, "Up to 256 bytes, with no control characters.";
    Host: None, "A host name or an IP address.";
    Region: None, "An AWS region.";
    Arn: None, "A caller, as STS names it.";
    PublicKey: None, "An RSA key of 2048 to 8192 bits, in PEM.";
    Proof: None, "Base64 of the minion key's RSA PKCS#1 v1.5 SHA-256 signature of `devvm-enrol-v1 ID DIGEST`, where DIGEST is that of the VM token.";
    AwsToken: None, "`k8s-aws-v1.` and base64url of a presigned GetCallerIdentity.";
    IdToken: None, "An OpenID Connect ID token.";
    ServiceKey: None, "`devvm_key_…`, or an imported key.";
    LoginToken: None, "`devvm_login_…`";
    MachineToken: None, "`devvm_machine_…`";
    Pass: None, "`devvm_pass_…`";
    VmToken: None, "`devvm_vm_…`";
    PageToken: None, "`devvm_page_…`";
}
