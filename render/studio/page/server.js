// Requests to the studio's server. docs/interfaces.md lists the routes.

// A tab keeps its id through a reload. A duplicated tab starts with a copy of sessionStorage, in
// which the original is still marked as showing, and so it makes up an id of its own.
if (!sessionStorage.tab || sessionStorage.isShowing) sessionStorage.tab = crypto.randomUUID();
sessionStorage.isShowing = "yes";

// The ids of this browser tab, of this load of the page, and of its document. Every request has
// them, so that tabs never mix.
export const identity = {tab: sessionStorage.tab, visit: crypto.randomUUID(), document: location.hash.slice(1)};

addEventListener("pagehide", () => {
  sessionStorage.removeItem("isShowing");
  navigator.sendBeacon("api/leave", JSON.stringify(identity));
});
// A page that the browser brings back from its history has ended its visit, so it starts another.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});

// The error that a request throws when the server refuses it, or cannot be reached.
export class Refusal extends Error {
  constructor({cause, fix, place}) {
    super(cause);
    this.fix = fix;
    this.place = place;
  }

  // The cause, and then any fix on a line of its own.
  get fullMessage() {
    return [this.message, this.fix].filter(Boolean).join("\n");
  }
}

async function post(address, body) {
  let response;
  try {
    response = await fetch(address, {method: "POST", body});
  } catch {
    throw new Refusal({cause: "the studio has stopped", fix: "start it again: your unsaved work will be offered"});
  }
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type")?.includes("json");
  throw new Refusal(isJson ? (await response.json()).error : {cause: await response.text()});
}

// Returns the address of a route that takes its arguments in the query.
export function addressOf(route, query) {
  return `api/${route}?${new URLSearchParams({...identity, ...query})}`;
}

// Posts JSON to a route, and resolves to the response.
export function request(route, body = {}) {
  return post(`api/${route}`, JSON.stringify({...identity, ...body}));
}

// Posts JSON to a route, and resolves to the JSON of its answer.
export async function ask(route, body) {
  const response = await request(route, body);
  return response.json();
}

// Sends a file to be copied beside the scene, and resolves to {name}, the name of the copy.
export async function upload(file) {
  const response = await post(addressOf("drop", {name: file.name}), file);
  return response.json();
}

// Returns whether the server gave up on a picture: it was too slow, or a newer one was asked for.
export function wasCancelled(response) {
  return response.status === 204;
}
