// What hosted providers do differently from the standard, by their own docs and source. Each habit
// looks at a request first, and may change it, or return the answer that the provider would give.

const refuse = (status, error, error_description) => ({ status, body: { error, error_description } });

// The browser is sent back with the error.
function sendBack({ query }, error) {
  const location = `${query.get("redirect_uri")}?${new URLSearchParams({ error, state: query.get("state") })}`;
  return { status: 303, headers: { location } };
}

// The real provider below gives a refresh token only for these two.
function grantOfflineAccess({ query }) {
  query.set("prompt", "consent");
  query.set("scope", `${query.get("scope")} offline_access`);
}

export const habits = {
  entra: {
    discovery: { cloud_instance_name: "microsoftonline.com", tenant_region_scope: "EU" },
    onRequest(request) {
      if (request.path !== "/auth") return undefined;
      if (request.query.has("prompt")) return sendBack(request, "consent_required");
      return grantOfflineAccess(request);
    },
  },
  okta: {
    onRequest({ form, basic }) {
      if (basic && form.has("client_id")) return refuse(401, "invalid_request", "Cannot supply multiple client credentials");
    },
  },
  google: {
    discovery: { scopes_supported: ["openid", "email", "profile"] },
    onRequest(request) {
      const { path, query } = request;
      if (path === "/device/auth") return refuse(401, "invalid_client", "Invalid client type.");
      if (path !== "/auth") return undefined;
      if (/offline_access|groups/.test(query.get("scope"))) return sendBack(request, "invalid_scope");
      if (query.get("access_type") === "offline" && query.get("prompt") === "consent") grantOfflineAccess(request);
    },
  },
  keycloak: {
    onRequest(request) {
      if (request.path === "/device/auth") return refuse(400, "unauthorized_client", "The flow is disabled for the client.");
      if (request.path === "/auth" && request.query.get("scope").includes("groups")) return sendBack(request, "invalid_scope");
    },
  },
  auth0: {
    onRequest({ basic }) {
      if (basic?.endsWith(":wrong")) return refuse(401, "access_denied", "Unauthorized");
    },
  },
  dex: {
    onRequest({ path, form }) {
      if (path === "/device/auth" && !form.has("client_secret")) return refuse(400, "invalid_request");
    },
  },
};
