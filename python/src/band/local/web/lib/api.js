// A client for the Human API.

export const API_ROOT = "/api/v1/me";

/** Resolves to a successful response, or rejects with a user-facing error. */
export async function sendRequest(method, url, headers, body) {
  const response = await fetch(url, { method, headers, body }).catch(() => {
    throw new Error("The platform is unreachable. Check that band dev is running.");
  });
  if (response.ok) return response;
  if (response.status === 401) api.onUnauthorized();
  const errorBody = await response.json().catch(() => null);
  const message =
    errorBody?.error?.message ?? `The platform responded with HTTP ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

function callApi(method, path, body) {
  return sendRequest(method, API_ROOT + path, { "x-api-key": api.key }, JSON.stringify(body));
}

export const api = {
  key: "",
  onUnauthorized() {},

  /** Fetches one page of a list, with its `metadata`. */
  async getPage(path, query = {}) {
    return (await callApi("GET", `${path}?${new URLSearchParams(query)}`)).json();
  },

  /** Fetches all rows of a cursor-paginated list. */
  async getAllItems(path) {
    const rows = [];
    let cursor = "";
    do {
      const { data, metadata } = await api.getPage(path, { limit: 100, cursor });
      rows.push(...data);
      cursor = metadata.next_cursor;
    } while (cursor);
    return rows;
  },

  /** Fetches all rows of a list that is paginated by page number. */
  async getAllItemsByPageNumber(path, query) {
    const rows = [];
    for (let page = 1; ; page++) {
      const { data, metadata } = await api.getPage(path, { ...query, page, page_size: 100 });
      rows.push(...data);
      if (page >= metadata.total_pages) return rows;
    }
  },

  get: async (path) => (await api.getPage(path)).data,
  post: async (path, body) => (await (await callApi("POST", path, body)).json()).data,
  delete: (path) => callApi("DELETE", path),
  getBytes: async (path) => (await callApi("GET", path)).arrayBuffer(),
};

/** Wraps `load` so that runs never overlap. Calls during a run are coalesced into one more run. */
export function coalesceCalls(load) {
  let activeRun = Promise.resolve();
  let queuedRun = null;
  return () => {
    queuedRun ??= activeRun.then(() => {
      const result = load();
      activeRun = result.catch(() => {});
      queuedRun = null;
      return result;
    });
    return queuedRun;
  };
}
