//! Who may do what. Each kind of credential has a file, in which it is issued, checked and ended.
//!
//! A check returns a proof value, such as `Developer`. Only this folder can make one, so a method
//! that takes one needs no check of its own. Only `Admin` and `Operator` are in `model`, and
//! `Operator` also comes from opening the server's folder.

mod admin_limits;
mod key_admin;
mod keys;
mod kinds;
mod login_state;
mod logins;
mod oidc;
mod page_sessions;
mod people;
mod proofs;
mod rights;
mod rules;
mod standing;
mod tickets;
mod validity;
mod vm_tokens;

use std::sync::Arc;

use tokio::sync::Semaphore;

pub use self::keys::Keys;
pub use self::kinds::{AwsCaller, FlowStep, RECHECKS_AT_ONCE, SignIns, SignedIn};
use self::kinds::{AwsLogins, IdTokenLogins, KeyLogins, Providers, SsoFlows, Verifier};
pub use self::login_state::LoginState;
pub use self::logins::Logins;
use self::page_sessions::PageSessions;
pub use self::page_sessions::{SESSION_LIFE, not_signed_in};
pub use self::people::{People, Profile};
pub use self::proofs::{
    Admission, Authenticated, Developer, EnrolledVm, LoginToEnd, UnrevokedKey, ValidKey, Visitor,
};
pub(crate) use self::rights::not_your_vm;
pub use self::tickets::Tickets;
pub use self::validity::{CredentialRecord, Validity, past_grace};
pub use self::vm_tokens::VmTokens;
use crate::ca::LiveAuthorities;
use crate::clock::Clock;
use crate::model::Policy;
use crate::store::Store;

pub struct IdentityServices {
    pub people: People,
    pub keys: Keys,
    pub logins: Logins,
    pub tickets: Tickets,
    pub vm_tokens: VmTokens,
    pub page_sessions: PageSessions,
    pub providers: Arc<Providers>,
    pub key_logins: KeyLogins,
    pub aws_logins: AwsLogins,
    pub id_token_logins: IdTokenLogins,
    pub sso_flows: SsoFlows,
    pub sign_ins: SignIns,
}

impl IdentityServices {
    pub(crate) fn new(
        store: &Arc<Store>,
        policy: &Policy,
        authorities: &LiveAuthorities,
        clock: &Clock,
    ) -> Self {
        let providers = Arc::new(Providers::new(policy));
        let people = People {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
        };
        let keys = Keys {
            store: store.clone(),
            policy: policy.clone(),
            authorities: authorities.clone(),
            clock: clock.clone(),
            people: people.clone(),
        };
        let logins = Logins {
            store: store.clone(),
            policy: policy.clone(),
            authorities: authorities.clone(),
            clock: clock.clone(),
        };
        let tickets = Tickets {
            store: store.clone(),
            clock: clock.clone(),
            logins: logins.clone(),
        };
        let vm_tokens = VmTokens {
            store: store.clone(),
            policy: policy.clone(),
        };
        let page_sessions = PageSessions {
            store: store.clone(),
            clock: clock.clone(),
            logins: logins.clone(),
        };
        let key_logins = KeyLogins {
            store: store.clone(),
            policy: policy.clone(),
            keys: keys.clone(),
            logins: logins.clone(),
        };
        let aws_logins = AwsLogins {
            store: store.clone(),
            policy: policy.clone(),
            authorities: authorities.clone(),
            clock: clock.clone(),
            people: people.clone(),
            logins: logins.clone(),
            verifier: Verifier::new(),
        };
        let id_token_logins = IdTokenLogins {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            logins: logins.clone(),
            providers: providers.clone(),
        };
        let sso_flows = SsoFlows {
            store: store.clone(),
            policy: policy.clone(),
            authorities: authorities.clone(),
            clock: clock.clone(),
            providers: providers.clone(),
        };
        let sign_ins = SignIns {
            store: store.clone(),
            policy: policy.clone(),
            authorities: authorities.clone(),
            clock: clock.clone(),
            people: people.clone(),
            logins: logins.clone(),
            providers: providers.clone(),
            rechecks: Semaphore::new(RECHECKS_AT_ONCE as usize).into(),
        };
        Self {
            people,
            keys,
            logins,
            tickets,
            vm_tokens,
            page_sessions,
            providers,
            key_logins,
            aws_logins,
            id_token_logins,
            sso_flows,
            sign_ins,
        }
    }
}
