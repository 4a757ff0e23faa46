/** Tests that a proxy's HTML page is never parsed as a platform response. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { TransportError } from "../src/errors.js";
import { BandLink } from "../src/index.js";
import { RestClient } from "../src/rest.js";

const PROXY_ERROR_PAGE = "<html><h1>Blocked</h1></html>";

async function servePage(status: number) {
  const server = createServer((_, response) =>
    response.writeHead(status, { "content-type": "text/html" }).end(PROXY_ERROR_PAGE),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test.each([200, 403, 404])(
  "a proxy's %i is a transport error with retryProxyErrors",
  async (status) => {
    const restClient = new RestClient({
      apiKey: "k",
      baseUrl: await servePage(status),
      retryTimeoutMs: 0,
    });
    restClient.retryProxyErrors = true;
    await expect(restClient.post("/agent/chats", { chat: {} })).rejects.toThrow(TransportError);
  },
);

test.each([403, 404])("a wrong URL's %i fails the profile request", async (status) => {
  const agentId = crypto.randomUUID();
  const link = new BandLink({ agentId, apiKey: "test-key", restUrl: await servePage(status) });
  await expect(link.fetchProfile()).rejects.toThrow("Check restUrl");
});

test.each([403, 404])("a wrong URL's %i fails any request of a link", async (status) => {
  const agentId = crypto.randomUUID();
  const link = new BandLink({ agentId, apiKey: "test-key", restUrl: await servePage(status) });
  await expect(link.rest.get("/agent/chats")).rejects.toMatchObject({ statusCode: status });
});

test("an HTML file downloads as bytes", async () => {
  const restClient = new RestClient({ apiKey: "k", baseUrl: await servePage(200) });
  expect(String(await restClient.download("/agent/chats/1/files/2"))).toBe(PROXY_ERROR_PAGE);
});
