// Requests to the studio, and small helpers for the page.

export class Refusal extends Error {
  constructor({cause, fix, place}) {
    super(cause);
    Object.assign(this, {fix, place});
  }
}

export async function request(route, body = {}) {
  let response;
  try {
    response = await fetch(`api/${route}`, {method: "POST", body: JSON.stringify(body)});
  } catch {
    throw new Refusal({cause: "the studio has stopped", fix: "copy your YAML, and start it again"});
  }
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type")?.includes("json");
  throw new Refusal(isJson ? (await response.json()).error : {cause: await response.text()});
}

export const ask = async (route, body) => (await request(route, body)).json();

export const byId = (id) => document.getElementById(id);

// Children go in as text or elements, never as markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Runs `work` one call at a time. Calls made meanwhile collapse into one more.
export function coalesced(work) {
  let running = null, again = false;
  async function drain() {
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    return running ??= drain();
  };
}
