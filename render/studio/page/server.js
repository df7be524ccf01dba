// Requests to the studio. Each names this tab and its document, so that tabs never mix.

sessionStorage.tab ??= crypto.randomUUID();
export const identity = {tab: sessionStorage.tab, document: location.hash.slice(1)};

export class Refusal extends Error {
  constructor({cause, fix, place}) {
    super(cause);
    this.fix = fix;
    this.place = place;
  }

  get words() {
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

export const addressOf = (route, query) => `api/${route}?${new URLSearchParams({...identity, ...query})}`;

export const request = (route, body = {}) => post(`api/${route}`, JSON.stringify({...identity, ...body}));

export const ask = async (route, body) => (await request(route, body)).json();

export const upload = async (file) => (await post(addressOf("drop", {name: file.name}), file)).json();

// The server answers so when a newer request has overtaken this one.
export const isOvertaken = (response) => response.status === 204;
