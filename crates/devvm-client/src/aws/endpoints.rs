//! Where a service is, by the same settings as the aws CLI goes by.

use devvm_local::{Failure, Result};
use devvm_protocol::Region;
use devvm_protocol::aws::{COMMERCIAL, parse_endpoint};
use url::Url;

use super::Aws;
use super::environment::variable;

impl Aws {
    /// A discovery string's `endpoint` is for EC2 or ECS. It is used for STS too only if it is a
    /// mock of all of AWS.
    pub(super) fn endpoint(&self, service: &str, region: &Region) -> Result<Url> {
        let configured = self.configured_endpoint(service);
        let partition = region.partition().unwrap_or(&COMMERCIAL);
        let domains = [partition.domain, partition.dual_stack_domain];
        if let Some(own) = &self.given.endpoint {
            let is_a_mock = !domains
                .iter()
                .any(|domain| own.authority().contains(domain));
            if service != "sts" || (configured.is_none() && is_a_mock) {
                return Ok(own.clone());
            }
        }
        let text = configured.unwrap_or_else(|| self.usual_host(service, region));
        parse_endpoint(&text).ok_or_else(|| {
            Failure::new(format_args!("the endpoint for {service} is no URL"))
                .hint("mend AWS_ENDPOINT_URL, or `endpoint_url` in the profile or its `services`")
        })
    }

    pub(super) fn uses_fips(&self) -> bool {
        self.profiles.is_on("use_fips_endpoint")
    }

    pub(super) fn uses_dual_stack(&self) -> bool {
        self.profiles.is_on("use_dualstack_endpoint")
    }

    fn configured_endpoint(&self, service: &str) -> Option<String> {
        if self.profiles.is_on("ignore_configured_endpoint_urls") {
            return None;
        }
        let own_variable = format!("AWS_ENDPOINT_URL_{}", service.to_ascii_uppercase());
        if let Some(url) = variable(&own_variable).or_else(|| variable("AWS_ENDPOINT_URL")) {
            return Some(url);
        }
        let of_service = self.profiles.endpoint_of(service);
        of_service
            .or(self.profiles.get("endpoint_url"))
            .map(str::to_owned)
    }

    fn usual_host(&self, service: &str, region: &Region) -> String {
        let partition = region.partition().unwrap_or(&COMMERCIAL);
        let domain = match self.uses_dual_stack() {
            true => partition.dual_stack_domain,
            false => partition.domain,
        };
        // In GovCloud, the plain hosts of these two are their FIPS ones.
        let is_always_fips = partition.name == "aws-us-gov"
            && ["ec2", "sts"].contains(&service)
            && !self.uses_dual_stack();
        let fips = if self.uses_fips() && !is_always_fips {
            "-fips"
        } else {
            ""
        };
        format!("{service}{fips}.{region}.{domain}")
    }
}
