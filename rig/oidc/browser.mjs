// A user at the provider's own pages, for the tests that need no real browser.

const MOST_STEPS = 20;

// Signs in as `account`, or with `deny` cancels. A device flow needs its `userCode`. Returns the
// address outside the provider that the user is sent to, without going there, or else null.
export async function browse({ url, account, userCode, deny }) {
  const { origin } = new URL(url);
  const cookies = new Map();
  let next = { url };
  for (let step = 0; step < MOST_STEPS; step++) {
    const answer = await fetch(next.url, {
      method: next.form ? "POST" : "GET",
      body: next.form,
      headers: { cookie: [...cookies.values()].join("; ") },
      redirect: "manual",
    });
    for (const line of answer.headers.getSetCookie()) {
      cookies.set(line.split("=")[0], line.split(";")[0]);
    }
    const location = answer.headers.get("location");
    if (location) {
      next = { url: new URL(location, origin).href };
      if (new URL(next.url).origin !== origin) return next.url;
      continue;
    }
    next = answerPage(await answer.text(), origin, { account, userCode, deny });
    if (!next) return null;
  }
  throw new Error("the provider's pages do not end");
}

function answerPage(html, origin, { account, userCode, deny }) {
  const [, action] = html.match(/<form[^>]* action="([^"]+)"/) ?? [];
  const hasFailed = html.includes('class="red"');
  if (!action || hasFailed) return undefined;
  const [, cancel] = html.match(/href="([^"]+\/abort)"/) ?? [];
  if (deny && cancel) return { url: new URL(cancel, origin).href };

  const hidden = [...html.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)];
  const form = new URLSearchParams(hidden.map(([, name, value]) => [name, value]));
  const typed = { login: account, password: "any", user_code: userCode };
  for (const [name, value] of Object.entries(typed)) {
    if (html.includes(`name="${name}"`)) form.set(name, value);
  }
  return { url: new URL(action, origin).href, form };
}
