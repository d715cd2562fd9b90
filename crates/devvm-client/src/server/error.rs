//! Why a call failed. A time-out, a stranger's certificate and a refusal are different messages.

use std::error::Error as _;
use std::fmt;
use std::time::Duration;

use devvm_local::Failure;
use devvm_protocol::{CA_NAME, Code, Problem};

use crate::http::Proxy;

#[derive(Debug)]
pub struct Error {
    /// The address that failed, as messages name it.
    pub server: String,
    pub fault: Fault,
    /// Why the server's other addresses did not serve either.
    pub others: Vec<Error>,
    /// The proxy that the call went through, if no answer came from beyond it.
    proxy: Option<Box<Proxy>>,
}

#[derive(Debug)]
pub enum Fault {
    /// The client could not be built, as from a bad CA file.
    Setup(String),
    /// The server's name has no address.
    Name(String),
    /// A discovery string gave no address.
    NotFound {
        why: String,
        hint: String,
    },
    /// Nothing was sent.
    Connect(String),
    /// The request may have been carried out, but its answer did not arrive.
    Lost(String),
    TimedOut(Duration),
    /// The certificate that answered does not have the pin.
    NotPinned {
        issuer: String,
    },
    /// No trusted CA vouches for the certificate that answered.
    Untrusted {
        issuer: String,
        why: String,
    },
    /// A failure status without a problem document: a proxy's, or another program's.
    Status {
        status: u16,
        retry_after: Option<Duration>,
    },
    BadResponse(String),
    /// A devvm server answered that this program cannot work with.
    ServerTooOld,
    Refused {
        problem: Box<Problem>,
        retry_after: Option<Duration>,
    },
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(&error).hint(error.hint())
    }
}

impl Error {
    pub(super) fn new(server: impl fmt::Display, fault: Fault) -> Self {
        Self {
            server: server.to_string(),
            fault,
            others: Vec::new(),
            proxy: None,
        }
    }

    pub(super) fn through(mut self, proxy: Option<&Proxy>) -> Self {
        if let Fault::Name(_) | Fault::Connect(_) | Fault::TimedOut(_) = self.fault {
            self.proxy = proxy.cloned().map(Box::new);
        }
        self
    }

    /// Joins the failures at several addresses, with the most informative first.
    pub(super) fn among(mut failures: Vec<Self>) -> Self {
        failures.sort_by_key(|failure| match failure.fault {
            Fault::NotFound { .. } => 0,
            Fault::NotPinned { .. } | Fault::Untrusted { .. } => 1,
            _ => 2,
        });
        let mut failures = failures.into_iter();
        let first = failures.next();
        let first =
            first.unwrap_or_else(|| Self::new("the server", Fault::Name("none is listed".into())));
        Self {
            others: failures.take(4).collect(),
            ..first
        }
    }

    /// The server's problem document, if it refused.
    pub fn problem(&self) -> Option<&Problem> {
        match &self.fault {
            Fault::Refused { problem, .. } => Some(problem),
            _ => None,
        }
    }

    pub fn code(&self) -> Option<Code> {
        self.problem().map(|problem| problem.code)
    }

    /// Whether the server is away or out of order, as opposed to having said no.
    pub fn is_outage(&self) -> bool {
        self.problem().is_none_or(|problem| problem.status >= 500)
    }

    /// Whether a devvm server answered, but not the one that the pin names.
    pub fn is_another_server(&self) -> bool {
        matches!(&self.fault, Fault::NotPinned { issuer } if issuer.contains(CA_NAME))
    }

    /// Whether a devvm server answered with its own CA's certificate, and there was no pin for it.
    pub fn is_untrusted_own_ca(&self) -> bool {
        matches!(&self.fault, Fault::Untrusted { issuer, .. } if issuer.contains(CA_NAME))
    }

    /// The next step for whoever reads the error.
    pub fn hint(&self) -> String {
        if let Some(proxy) = &self.proxy {
            return format!(
                "check that the proxy {proxy} works and can reach the server; to go around it, \
                 list the server in NO_PROXY"
            );
        }
        match &self.fault {
            Fault::Refused { problem, .. } => return problem.hint.clone(),
            Fault::NotFound { hint, .. } => hint,
            Fault::Setup(_) => "check the CA file and the proxy variables",
            Fault::Name(_) => "check the name's spelling, and your network or VPN",
            Fault::Connect(_) | Fault::TimedOut(_) => {
                "check the address, your network or VPN, and that devvm-server is running"
            }
            Fault::ServerTooOld => "ask its operator to upgrade devvm-server",
            Fault::Lost(_) => "run the command again, which is safe",
            Fault::NotPinned { .. } if self.is_another_server() => {
                "check the address; if the server was set up anew, ask its operator for a new \
                 service key, and likewise if its CA was replaced; then run `devvm login` on the host"
            }
            Fault::NotPinned { .. } => {
                "check the address; if a proxy inspects TLS, have it pass this server by, or list \
                 the server in NO_PROXY"
            }
            Fault::Untrusted { .. } => {
                "if that is your company's CA, give its certificate as `ca_file` in devvm.toml or \
                 with --ca-file"
            }
            Fault::Status { .. } | Fault::BadResponse(_) => {
                "check that the address and port are devvm-server's, and that no proxy answers in \
                 its place"
            }
        }
        .to_owned()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let server = match &self.proxy {
            Some(proxy) => format!("{} (through the proxy {proxy})", self.server),
            None => self.server.clone(),
        };
        match &self.fault {
            Fault::Setup(why) => write!(f, "cannot prepare to call {server}: {why}"),
            Fault::Name(why) => write!(f, "cannot reach {server}: its name is unknown: {why}"),
            Fault::NotFound { why, .. } => write!(f, "cannot find the server by {server}: {why}"),
            Fault::Connect(why) => write!(f, "cannot reach {server}: {why}"),
            Fault::Lost(why) => write!(f, "the connection to {server} broke: {why}"),
            Fault::TimedOut(after) => write!(f, "{server} did not answer within {after:.1?}"),
            Fault::NotPinned { issuer } => write!(
                f,
                "another certificate than the pinned one answered at {server}, issued by {issuer}"
            ),
            Fault::Untrusted { issuer, why } => {
                write!(
                    f,
                    "the certificate at {server}, issued by {issuer}, is not trusted: {why}"
                )
            }
            Fault::Status { status, .. } => {
                write!(
                    f,
                    "{server} answered HTTP {status}, and not as a devvm server does"
                )
            }
            Fault::BadResponse(why) => write!(f, "{server} cannot be understood: {why}"),
            Fault::ServerTooOld => {
                write!(
                    f,
                    "{server} runs a devvm-server that is too old for this program"
                )
            }
            Fault::Refused { problem, .. } => {
                write!(
                    f,
                    "{server} refused: {} (request {})",
                    problem.detail, problem.request_id
                )
            }
        }?;
        self.others
            .iter()
            .try_for_each(|other| write!(f, "; also, {other}"))
    }
}

impl std::error::Error for Error {}

impl Fault {
    pub(super) fn from_transport(error: &reqwest::Error) -> Self {
        // The outer layers only repeat the URL; the innermost says what happened.
        let causes: Vec<_> = std::iter::successors(error.source(), |&cause| cause.source())
            .map(ToString::to_string)
            .collect();
        let mut why = causes.last().cloned().unwrap_or_else(|| error.to_string());
        let is_the_proxys = |cause: &String| cause.contains("tunnel") || cause.contains("socks");
        if causes.iter().any(is_the_proxys) {
            why = format!("the proxy failed: {why}");
        } else if causes.iter().any(|cause| cause.contains("dns error")) {
            return Self::Name(why);
        }
        if error.is_connect() {
            Self::Connect(why)
        } else {
            Self::Lost(why)
        }
    }
}
