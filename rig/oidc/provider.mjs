// node provider.mjs MODULES [OPTIONS]: a real OpenID provider on loopback, for the tests.
//
// MODULES is the node_modules folder that `need_oidc` in rig/env fills. It prints its issuer, and
// ends when its standard input closes. Its login form takes any password. A test steers it by
// posting JSON to /test/NAME, for each NAME in `controls`.
import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { json, text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { browse } from "./browser.mjs";
import { habits } from "./habits.mjs";

const [modules, optionsText = "{}"] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${modules}/oidc-provider/lib/index.js`));
const options = {
  clientSecret: undefined,
  claimsOnlyAtUserinfo: false,
  deviceFlow: true,
  deviceCodeSeconds: 600,
  habit: undefined, // a name in habits.mjs
  port: 0,
  refreshTokens: true,
  ...JSON.parse(optionsText),
};

const accounts = {
  alice: { email: "alice@example.com", groups: ["engineering"] },
  bob: { email: "bob@example.com", groups: ["engineering"] },
  carol: { email: "carol@example.com", groups: ["sales"] },
};
// `refreshes` has each refresh token that was sent here, and `issued` each that was given out.
// `answered` has the account each time that it got such an answer.
const seen = { paths: [], refreshes: [], issued: [], answered: [] };
// An `answer`, here or in one account, takes the place of the real one to a refresh, or with
// `atUserinfo` to the call after it. It has `status`, `headers` and `body`.
let state = { fault: undefined, answer: undefined, tokenDelayMs: 0 };
const accountOfToken = new Map();
const habit = habits[options.habit];

const server = createServer().listen(options.port, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const cookieKey = randomUUID();
let key = newKey();
let serve = newProvider();

function newKey() {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return { kid: randomUUID(), privateKey };
}

// Providers in one process share their sessions and tokens.
function newProvider(ownIssuer = issuer) {
  const grants = ["authorization_code", "refresh_token"];
  if (options.deviceFlow) grants.push("urn:ietf:params:oauth:grant-type:device_code");
  const provider = new Provider(ownIssuer, {
    clients: [{
      client_id: "devvm",
      client_secret: options.clientSecret,
      token_endpoint_auth_method: options.clientSecret ? "client_secret_basic" : "none",
      application_type: "native", // so that the redirect may name any port
      redirect_uris: ["http://127.0.0.1/callback"],
      grant_types: grants,
    }],
    claims: { openid: ["sub", "hd", "realm_access", "_claim_names"], email: ["email", "email_verified"], groups: ["groups"] },
    conformIdTokenClaims: options.claimsOnlyAtUserinfo,
    cookies: { keys: [cookieKey] },
    features: { deviceFlow: { enabled: options.deviceFlow } },
    findAccount,
    jwks: { keys: [{ kid: key.kid, ...key.privateKey.export({ format: "jwk" }) }] },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    ttl: { DeviceCode: options.deviceCodeSeconds },
    ...(options.refreshTokens ? {} : { issueRefreshToken: () => false }),
  });
  provider.use(watchTokens);
  return provider.callback();
}

function findAccount(_, sub) {
  const account = accounts[sub];
  if (!account || account.disabled) return undefined;
  return { accountId: sub, claims: () => ({ sub, ...account }) };
}

async function watchTokens(context, next) {
  await next();
  if (context.path.endsWith("/openid-configuration")) Object.assign(context.body, habit?.discovery);
  if (context.path !== "/token") return;
  for (const token of [context.body.refresh_token, context.body.access_token]) {
    if (token) accountOfToken.set(token, context.oidc.account.accountId);
  }
  const sent = context.oidc.params?.refresh_token;
  if (sent) seen.refreshes.push(sent);
  if (context.body.refresh_token) seen.issued.push(context.body.refresh_token);
  await setTimeout(state.tokenDelayMs);
}

// Lets an `answer` and the habit come before the real provider.
async function serveOrStandIn(request, response) {
  const url = new URL(request.url, issuer);
  if (request.method === "POST") request.body = await text(request);
  const form = new URLSearchParams(request.body);
  const [scheme, credential] = request.headers.authorization?.split(" ") ?? [];

  const atUserinfo = url.pathname === "/me";
  const name = accountOfToken.get(atUserinfo ? credential : form.get("refresh_token"));
  const given = name && (accounts[name].answer ?? state.answer);
  const isMeant = given && atUserinfo === Boolean(given.atUserinfo);
  if (isMeant) seen.answered.push(name);
  const seenByHabit = { path: url.pathname, query: url.searchParams, form, basic: scheme === "Basic" ? atob(credential) : undefined };
  const answer = isMeant ? given : habit?.onRequest(seenByHabit);
  if (!answer) {
    request.url = url.pathname + url.search;
    return serve(request, response);
  }
  const { status, headers, body = "" } = answer;
  return response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
}

const faults = {
  down: (request) => request.socket.destroy(),
  slow: () => {},
  noUserinfo: (request, response) => (request.url === "/me" ? faults.failing : serve)(request, response),
  failing: (_, response) => response.writeHead(503).end('{"error": "invalid_grant"}'),
  rubbish: (_, response) => response.end("<html>Please accept our cookies</html>"),
  redirect: (_, response) => response.writeHead(302, { location: "/elsewhere" }).end(),
  // Refuses our client, and quotes all that it was sent.
  async echo(request, response) {
    const basic = atob(request.headers.authorization?.split(" ")[1] ?? "");
    const error_description = `${basic} ${(await request.toArray()).join("")}`;
    response.writeHead(401).end(JSON.stringify({ error: "invalid_client", error_description }));
  },
};

const controls = {
  account: ({ name, ...changes }) => (accounts[name] = { ...accounts[name], ...changes }),
  browse,
  seen: () => seen,
  state: (changes) => (state = { ...state, ...changes }),
  // Serves as a second issuer too, over TLS, and returns that.
  async serveTls({ chain, key }) {
    const files = { cert: readFileSync(chain), key: readFileSync(key) };
    const secure = createTlsServer(files).listen(0, "127.0.0.1");
    await once(secure, "listening");
    const secureIssuer = `https://127.0.0.1:${secure.address().port}`;
    secure.on("request", newProvider(secureIssuer));
    return secureIssuer;
  },
  rotateKey() {
    key = newKey();
    serve = newProvider();
  },
  // A token such as a CI system gives a job. `header` and `claims` override a sound one's.
  jobToken({ header, claims, byStranger }) {
    const now = Math.floor(Date.now() / 1000);
    const signer = byStranger ? newKey() : key;
    const parts = [
      { alg: "RS256", kid: signer.kid, ...header },
      { iss: issuer, iat: now, nbf: now, exp: now + 300, ...claims },
    ];
    const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${text}.${sign("sha256", Buffer.from(text), signer.privateKey).toString("base64url")}`;
  },
};

server.on("request", async (request, response) => {
  const [, control] = request.url.match(/^\/test\/(\w+)$/) ?? [];
  if (control) {
    const answer = await controls[control](await json(request));
    return response.end(JSON.stringify(answer ?? null));
  }
  seen.paths.push(request.url.split("?")[0]);
  return (faults[state.fault] ?? serveOrStandIn)(request, response);
});
process.stdin.on("end", () => process.exit()).resume();
console.log(issuer);
