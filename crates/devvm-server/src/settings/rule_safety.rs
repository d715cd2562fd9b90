//! Refusing a rule that would let strangers in. Where an issuer is shared, the rule must have a claim
//! that is known to be enough, since a stranger can match most others.

use devvm_local::{Failure, Result};

use super::oidc::{Oidc, Purpose};
use super::provider_name::ProviderName;
use super::rules::{PlacedRule, Rule, RuleList};

/// Everyone who can sign in has the same values of these.
const EVERYONES_CLAIMS: [&str; 3] = ["aud", "email_verified", "iss"];

/// At an issuer that the public shares, each of these names one account or one organisation.
const CLAIMS_OF_AN_ACCOUNT: [&str; 11] = [
    "email",
    "groups",
    "groups_direct",
    "hd",
    "https://gitlab.org/claims/groups/developer",
    "https://gitlab.org/claims/groups/maintainer",
    "https://gitlab.org/claims/groups/owner",
    "https://slack.com/team_id",
    "oid",
    "organization_id",
    "sub",
];

/// In a CI job's token, each of these names the customer.
const CLAIMS_OF_A_CUSTOMER: [&str; 29] = [
    "sub",
    // GitHub and Forgejo
    "enterprise",
    "enterprise_id",
    "repository",
    "repository_id",
    "repository_owner",
    "repository_owner_id",
    "workflow_ref",
    // GitLab
    "job_namespace_id",
    "job_namespace_path",
    "job_project_id",
    "job_project_path",
    "namespace_id",
    "namespace_path",
    "project_id",
    "project_path",
    // Buildkite
    "organization_id",
    "organization_slug",
    "pipeline_id",
    // CircleCI
    "oidc.circleci.com/org-id",
    "oidc.circleci.com/project-id",
    // Bitbucket
    "repositoryUuid",
    "workspaceUuid",
    // HCP Terraform
    "terraform_full_workspace",
    "terraform_organization_id",
    "terraform_organization_name",
    "terraform_project_id",
    "terraform_workspace_id",
    // Kubernetes
    "kubernetes.io.namespace",
];

impl PlacedRule<'_> {
    pub(super) fn check_is_safe(&self, name: &ProviderName, provider: &Oidc) -> Result<()> {
        let (rule, issuer) = (self.describe(), &provider.issuer);
        let line = |rest| format!("{} = [{{ oidc = \"{name}\", {rest} }}]", self.key());
        let (what, hint) = match provider.purpose() {
            Purpose::Jobs if self.list == RuleList::Admins => (
                format!(
                    "{rule} names [oidc.{name}], which is for CI jobs, and an admin must be a person"
                ),
                "give a script a personal key, and write: admins = [{ person = \"NAME\" }]"
                    .to_owned(),
            ),
            Purpose::Jobs if !self.names_a_customer(provider) => (
                format!(
                    "{rule} has no claim that says whose job it is, so it would admit every customer of {issuer}"
                ),
                format!(
                    "add `repository_owner_id`, `repository_id`, `namespace_id`, `project_id` or the whole `sub`, as in: {}",
                    line("claims = { repository_owner_id = \"4242\" }")
                ),
            ),
            Purpose::People if issuer.is_public() && !self.has_any(&CLAIMS_OF_AN_ACCOUNT) => {
                let claims = match issuer.host() {
                    "accounts.google.com" => "claims = { hd = \"example.com\" }",
                    _ => "claims = { email = \"alice@example.com\" }",
                };
                (
                    format!(
                        "{rule} would fit strangers, since anyone can have an account at {issuer}"
                    ),
                    format!(
                        "go by `hd`, `groups`, `email` or `sub`, as in: {}",
                        line(claims)
                    ),
                )
            }
            Purpose::People if self.fits_everyone_unsaid() => (
                format!(
                    "{rule} has no claim that tells people apart, so it would fit everyone who can sign in at {issuer}"
                ),
                format!(
                    "add a claim, as in `claims = {{ groups = \"engineering\" }}`; or if everyone is meant, write: {}",
                    line("anyone = true")
                ),
            ),
            Purpose::People | Purpose::Jobs => return Ok(()),
        };
        Err(Failure::new(what).hint(hint))
    }

    fn has_any(&self, wanted: &[&str]) -> bool {
        self.rule.claim_names().any(|name| wanted.contains(&name))
    }

    fn fits_everyone_unsaid(&self) -> bool {
        let is_everyones = |name| EVERYONES_CLAIMS.contains(&name);
        matches!(self.rule, Rule::Claims(..)) && self.rule.claim_names().all(is_everyones)
    }

    fn names_a_customer(&self, provider: &Oidc) -> bool {
        let Rule::Claims(_, claims) = self.rule else {
            return false;
        };
        claims.iter().any(|(name, value)| match name.as_str() {
            // At GitHub, each customer chooses which `claim:value` pairs their `sub` is made of.
            "sub" if provider.issuer.host() == "token.actions.githubusercontent.com" => {
                let mut claims = value.split(':').step_by(2);
                claims.any(|it| it == "repo" || CLAIMS_OF_A_CUSTOMER.contains(&it))
            }
            name => CLAIMS_OF_A_CUSTOMER.contains(&name),
        })
    }
}
